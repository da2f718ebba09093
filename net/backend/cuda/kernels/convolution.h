#pragma once

#include "net/backend/cuda/kernels/boards.h"

// A convolution as a product of matrices, with one term for each tap and chunk of input channels.
// The weights stream through a ring in shared memory, two stages ahead of the products.
//
// In a 16x8 tile of sums, lane l holds columns 2 (l % 4) and the next, of rows l / 4 and l / 4 + 8.
namespace keima::cuda {

constexpr int kMiddleTap = 4;

// Bit 3 ky + kx says whether that tap of the point is on its board.
KEIMA_DEVICE unsigned taps_on_board(const Batch& batch, int point) {
  const int x = point % batch.width;
  const int y = point / batch.width % batch.height;
  const unsigned columns = (x > 0 ? 0111U : 0) | 0222U | (x + 1 < batch.width ? 0444U : 0);
  const unsigned rows = (y > 0 ? 0007U : 0) | 0070U | (y + 1 < batch.height ? 0700U : 0);
  return columns & rows;
}

// One thread's part in one pass of a block. If `Resident`, the values are in shared memory.
template <int ColumnTiles, bool Resident>
class ConvolutionPass {
 public:
  KEIMA_DEVICE ConvolutionPass(const Batch& batch, const Step& step, const Boards& boards,
                               int first_point, int first_channel)
      : batch_(batch),
        step_(step),
        boards_(boards),
        first_point_(first_point),
        first_channel_(first_channel),
        columns_(smaller(step.tiling.columns, step.out_channels - first_channel)),
        lane_(thread_index() % kLanes),
        warp_point_(first_point + thread_index() / kLanes % step.tiling.row_warps * kWarpRows),
        warp_column_(thread_index() / kLanes / step.tiling.row_warps * ColumnTiles * kTileSide) {}

  KEIMA_DEVICE void run() {
    // A warp with no part in the products still copies, and meets the barriers.
    const bool has_part = warp_point_ < boards_.points() && warp_column_ < columns_;
    const int terms = step_.in_channels / kChunkChannels * step_.taps;
    const int stage_taps = step_.tiling.stage_taps;
    // Warps w and w + 4 share a tensor core, so one keeps it busy while the other starts copies.
    const bool fetches_first = thread_index() < kThreads / 2;

    KEIMA_NO_UNROLL
    for (int stage = 0; stage < kRingStages - 1; ++stage) fetch(stage, stage * stage_taps, terms);
    if (has_part) start();
    int stage = 0;
    KEIMA_NO_UNROLL
    for (int term = 0; term < terms; term += stage_taps) {
      wait_for_copies<kRingStages - 2>();
      barrier();  // This stage has arrived, and every warp has finished with the one before.
      const int vacant = (stage + kRingStages - 1) % kRingStages;
      const int later_term = term + (kRingStages - 1) * stage_taps;
      if (fetches_first) fetch(vacant, later_term, terms);
      if (has_part) multiply_stage(stage, term);
      if (!fetches_first) fetch(vacant, later_term, terms);
      stage = (stage + 1) % kRingStages;
    }
    if (has_part) finish();
  }

 private:
  static constexpr int kGroups = 2 * ColumnTiles;

  KEIMA_DEVICE int chunk_of(int term) const { return step_.taps == 1 ? term : term / 9; }
  KEIMA_DEVICE int stage_place(int stage) const {
    return batch_.ring + stage * step_.tiling.stage_bytes;
  }
  KEIMA_DEVICE int window_place(int stage) const {
    return stage_place(stage + 1) - 2 * step_.tiling.window_bytes;
  }
  KEIMA_DEVICE int point_of(int tile, int half) const {
    return warp_point_ + tile * kTileSide + half * 8 + lane_ / 4;
  }
  // These two give the pair of channels that this lane holds in the warp's first group.
  KEIMA_DEVICE int own_channel() const { return first_channel_ + warp_column_ + lane_ % 4 * 2; }
  KEIMA_DEVICE char* own_pair(int value, int point) const {
    return boards_.spatial(value, own_channel() / kGroupChannels, point) + lane_ % 4 * 4;
  }

  // It commits even if nothing is left, so that the count of unfinished groups stays the same.
  KEIMA_DEVICE void fetch(int stage, int term, int terms) const {
    if (term < terms) {
      fetch_weights(stage, term);
      if constexpr (!Resident) fetch_window(stage, chunk_of(term));
    }
    commit_copies();
  }

  KEIMA_DEVICE void fetch_weights(int stage, int term) const {
    const int term_bytes = step_.out_channels * kWeightBytes;
    const int pass_bytes = columns_ * kWeightBytes;
    KEIMA_NO_UNROLL
    for (int byte = thread_index() * 16; byte < pass_bytes; byte += kThreads * 16) {
      const char* from = batch_.weights +
                         (step_.weights + term * term_bytes + first_channel_ * kWeightBytes + byte);
      char* to = shared_memory() + stage_place(stage) + byte;
      KEIMA_NO_UNROLL
      for (int tap = 0; tap < step_.tiling.stage_taps; ++tap)
        copy_async(to + tap * pass_bytes, from + tap * term_bytes);
    }
  }

  KEIMA_DEVICE void fetch_window(int stage, int chunk) const {
    const Tiling& tiling = step_.tiling;
    KEIMA_NO_UNROLL
    for (int row = thread_index(); row < tiling.row_warps * kWarpRows + 2 * tiling.halo;
         row += kThreads) {
      const int point = first_point_ - tiling.halo + row;
      if (point < 0 || point >= boards_.points()) continue;
      char* to = shared_memory() + window_place(stage) + row * kPointBytes;
      copy_async(to, boards_.spatial(step_.input, 2 * chunk, point));
      copy_async(to + tiling.window_bytes, boards_.spatial(step_.input, 2 * chunk + 1, point));
    }
  }

  // The sums start as all that the epilogue adds, so those loads overlap the first copies.
  KEIMA_DEVICE void start() {
    KEIMA_UNROLL
    for (int tile = 0; tile < kWarpRowTiles; ++tile) {
      const int point = warp_point_ + tile * kTileSide + lane_ % kTileSide;
      on_board_[tile] = point < boards_.points() ? taps_on_board(batch_, point) : 0;
    }
    const char* biases = batch_.weights + step_.bias + own_channel() * kFloatBytes;
    KEIMA_UNROLL
    for (int group = 0; group < kGroups; ++group) {
      const auto bias = load<Float2>(biases + group * kGroupChannels * kFloatBytes);
      KEIMA_UNROLL
      for (int tile = 0; tile < kWarpRowTiles; ++tile)
        sums_[tile][group] = {{bias.at[0], bias.at[1], bias.at[0], bias.at[1]}};
    }
    if (step_.residual != kAbsent) add_to_sums<true>();
    if (step_.broadcast != kAbsent) add_to_sums<false>();
  }

  template <bool IsResidual>
  KEIMA_DEVICE void add_to_sums() {
    KEIMA_UNROLL
    for (int row = 0; row < 2 * kWarpRowTiles; ++row) {
      // Rows past the end repeat the last point, since a branch would serialise the loads.
      const int point = smaller(point_of(row / 2, row % 2), boards_.points() - 1);
      const char* pair = IsResidual ? own_pair(step_.residual, point)
                                    : boards_.vector(step_.broadcast, step_.out_channels,
                                                     point / boards_.area, own_channel());
      KEIMA_UNROLL
      for (int group = 0; group < kGroups; ++group) {
        const Float2 term = IsResidual ? from_halves(load<unsigned>(pair)) : load<Float2>(pair);
        pair += IsResidual ? boards_.group_bytes : kGroupChannels * kFloatBytes;
        sums_[row / 2][group].at[row % 2 * 2] += term.at[0];
        sums_[row / 2][group].at[row % 2 * 2 + 1] += term.at[1];
      }
    }
  }

  KEIMA_DEVICE void multiply_stage(int stage, int term) {
    const Tiling& tiling = step_.tiling;
    const int chunk = chunk_of(term);
    // Lanes 0 to 15 name the rows in the chunk's first group, and the others those in its second.
    const int point = warp_point_ + lane_ % kTileSide;
    const int group = lane_ / kTileSide;
    const int inputs =
        Resident ? step_.input + (2 * chunk + group) * boards_.group_bytes + point * kPointBytes
                 : window_place(stage) + group * tiling.window_bytes +
                       (point - first_point_ + tiling.halo) * kPointBytes;
    int weights = stage_place(stage) + warp_column_ * kWeightBytes + lane_ * 16;
    if (step_.taps == 1) {
      multiply_term(inputs, kMiddleTap, weights);
      return;
    }
    const int first_ky = term % 9 / 3;
    KEIMA_NO_UNROLL
    for (int ky = first_ky; ky < first_ky + tiling.stage_taps / 3; ++ky) {
      KEIMA_UNROLL
      for (int kx = 0; kx < 3; ++kx) {
        const int shift = ((ky - 1) * batch_.width + kx - 1) * kPointBytes;
        multiply_term(inputs + shift, 3 * ky + kx, weights);
        weights += columns_ * kWeightBytes;
      }
    }
  }

  KEIMA_DEVICE void multiply_term(int inputs, int tap, int weights) {
    Word4 a[kWarpRowTiles];
    KEIMA_UNROLL
    for (int tile = 0; tile < kWarpRowTiles; ++tile) {
      // A row off the board reads the zeros that are in its own banks, so no two rows conflict.
      const int row = inputs + tile * kTileSide * kPointBytes;
      const bool is_on_board = (on_board_[tile] >> tap & 1) != 0;
      a[tile] = load_matrices(shared_memory() + (is_on_board ? row : row & (kZeroBytes - 1)));
    }
    KEIMA_UNROLL
    for (int column = 0; column < ColumnTiles; ++column) {
      const Word4 b = load_matrices(shared_memory() + weights + column * kTileSide * kWeightBytes);
      KEIMA_UNROLL
      for (int tile = 0; tile < kWarpRowTiles; ++tile) {
        multiply_add(sums_[tile][2 * column], a[tile], b.at[0], b.at[1]);
        multiply_add(sums_[tile][2 * column + 1], a[tile], b.at[2], b.at[3]);
      }
    }
  }

  KEIMA_DEVICE void finish() const {
    KEIMA_UNROLL
    for (int row = 0; row < 2 * kWarpRowTiles; ++row) {
      const int point = point_of(row / 2, row % 2);
      if (point >= boards_.points()) continue;
      char* pair = own_pair(step_.output, point);
      KEIMA_UNROLL
      for (int group = 0; group < kGroups; ++group, pair += boards_.group_bytes) {
        const Float4& sums = sums_[row / 2][group];
        store(pair, to_halves(activate(step_, sums.at[row % 2 * 2]),
                              activate(step_, sums.at[row % 2 * 2 + 1])));
      }
    }
  }

  const Batch& batch_;
  const Step& step_;
  const Boards& boards_;
  int first_point_;
  int first_channel_;
  int columns_;
  int lane_;
  int warp_point_;
  int warp_column_;  // Counted from `first_channel_`.
  unsigned on_board_[kWarpRowTiles] = {};
  Float4 sums_[kWarpRowTiles][kGroups] = {};
};

// The whole block computes the tile that starts at this point and output channel.
template <bool Resident>
KEIMA_DEVICE void convolve(const Batch& batch, const Step& step, const Boards& boards, int point,
                           int channel) {
  const int tiles = step.tiling.column_tiles;
  if (tiles == 1) ConvolutionPass<1, Resident>(batch, step, boards, point, channel).run();
  if (tiles == 2) ConvolutionPass<2, Resident>(batch, step, boards, point, channel).run();
  if (tiles == 3) ConvolutionPass<3, Resident>(batch, step, boards, point, channel).run();
  if (tiles == 4) ConvolutionPass<4, Resident>(batch, step, boards, point, channel).run();
  if (tiles == 6) ConvolutionPass<6, Resident>(batch, step, boards, point, channel).run();
}

}  // namespace keima::cuda
