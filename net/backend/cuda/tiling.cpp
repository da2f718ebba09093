#include "net/backend/cuda/tiling.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "net/backend/cuda/layers.h"

namespace keima::cuda {
namespace {

// Rough clock cycles of an H100's multiprocessor. They are arithmetic, and were never measured.
constexpr int kTensorCores = 4;
constexpr int kProductClocks = 6;
constexpr int kMatricesClocks = 4;  // To read four 8x8 matrices from shared memory.
constexpr int kCacheBytesPerClock = 32;
constexpr int kTermClocks = 40;    // The least that one warp takes for a term.
constexpr int kStageClocks = 150;  // The barrier, and starting the copies.
constexpr int kPassClocks = 1000;  // Filling the ring.

int divide_up(int value, int unit) { return (value + unit - 1) / unit; }

// `halo` is absent if the input is in shared memory already.
std::vector<Tiling> tilings(const Step& step, std::optional<int> halo, int ring_bytes) {
  // A window holds one chunk, so its stage needs all that chunk's taps.
  const std::vector<int> stage_taps =
      step.taps == 9 && !halo ? std::vector{9, 3} : std::vector{step.taps};
  std::vector<Tiling> all;
  for (const int row_warps : {8, 4, 2, 1}) {
    const int window_rows = halo ? row_warps * kWarpRows + 2 * *halo : 0;
    const int window_bytes = round_up(window_rows * kPointBytes, kBankBytes);
    for (const int column_tiles : {6, 4, 3, 2, 1}) {
      const int warp_columns = column_tiles * kTileSide;
      if (step.out_channels % warp_columns != 0) continue;
      const int most_columns = std::min(kWarps / row_warps * warp_columns, step.out_channels);
      for (int columns = most_columns; columns > 0; columns -= warp_columns) {
        for (const int taps : stage_taps) {
          const int stage_bytes = taps * columns * kWeightBytes + 2 * window_bytes;
          if (kRingStages * stage_bytes > ring_bytes) continue;
          all.push_back({row_warps, column_tiles, columns, taps, stage_bytes, halo.value_or(0),
                         window_bytes});
        }
      }
    }
  }
  return all;
}

int64_t pass_clocks(const Step& step, const Tiling& tiling, int points) {
  const int warps = std::min(tiling.row_warps, divide_up(points, kWarpRows)) * tiling.columns /
                    (tiling.column_tiles * kTileSide);
  const int products = 2 * kWarpRowTiles * tiling.column_tiles;
  const int multiplying = divide_up(warps, kTensorCores) * products * kProductClocks;
  const int reading = warps * (kWarpRowTiles + tiling.column_tiles) * kMatricesClocks;
  const int fetching = tiling.stage_bytes / tiling.stage_taps / kCacheBytesPerClock;
  // The three overlap, but not perfectly.
  const int term =
      std::max({multiplying, reading, fetching, kTermClocks}) + (reading + fetching) / 8;
  const int64_t terms = step.in_channels / kChunkChannels * step.taps;
  return kPassClocks + terms * term + terms / tiling.stage_taps * kStageClocks;
}

void keep_faster(std::optional<TilingChoice>& best, const TilingChoice& other) {
  if (!best || other.clocks < best->clocks) best = other;
}

}  // namespace

std::optional<TilingChoice> tile_in_block(const Step& step, int points, int ring_bytes) {
  std::optional<TilingChoice> best;
  for (const Tiling& tiling : tilings(step, std::nullopt, ring_bytes)) {
    if (tiling.row_warps * kWarpRows < points) continue;
    const int passes = divide_up(step.out_channels, tiling.columns);
    keep_faster(best, {tiling, passes * pass_clocks(step, tiling, points)});
  }
  return best;
}

Tiling tile_in_grid(const Step& step, int points, int width, const CardLimits& card) {
  std::optional<TilingChoice> best;
  const int halo = step.taps == 1 ? 0 : width + 1;
  for (const Tiling& tiling : tilings(step, halo, card.shared_bytes - kZeroBytes)) {
    const int waves = divide_up(blocks_in_grid(step, tiling, points), card.multiprocessors);
    keep_faster(best, {tiling, waves * pass_clocks(step, tiling, points)});
  }
  if (!best) throw Error("{} bytes of shared memory are too few for a layer", card.shared_bytes);
  return best->tiling;
}

int blocks_in_grid(const Step& step, const Tiling& tiling, int points) {
  return divide_up(points, tiling.row_warps * kWarpRows) *
         divide_up(step.out_channels, tiling.columns);
}

}  // namespace keima::cuda
