// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_WINOGRAD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_WINOGRAD_INL_H
#undef KEIMA_CPU_WINOGRAD_INL_H
#else
#define KEIMA_CPU_WINOGRAD_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <type_traits>

#include "net/cpu/activations-inl.h"
#include "net/cpu/matmul-inl.h"
#include "net/cpu/quantise-inl.h"
#include "net/cpu/winograd_transforms-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// One window point's multiplication, in which each row is a tile. See multiply_block. The inputs
// and the products are both [blocks, tiles, kPoints, kBlock], so rows are a constant apart.
template <size_t kPoints, typename WordType>
struct TileProduct {
  using Word = WordType;
  static constexpr bool kIsCached = false;
  static constexpr size_t kAdjacent = kBlock;
  static constexpr size_t kRowStride = kPoints * kBlock;

  struct Sink {
    float* products;
    const float* tile_units;
    Vec filter_units;

    HWY_INLINE void accept(Vec sum, size_t r) const { store(sum, products + r * kRowStride); }
    HWY_INLINE void accept(IntVec sum, size_t r) const {
      const Vec units = filter_units * splat(tile_units[r * padded(kPoints)]);
      accept(hn::ConvertTo(kFloats, sum) * units, r);
    }
  };

  const Word* inputs;
  const Word* weights;
  size_t depth;
  size_t block_stride;
  float* products;
  const float* tile_units = nullptr;
  const float* filter_units = nullptr;

  static constexpr size_t row_stride() { return kRowStride; }
  HWY_INLINE const Word* words(size_t tile, size_t first) const {
    return inputs + tile * kRowStride + blocked(first, block_stride);
  }
  HWY_INLINE Sink sink(size_t tile, size_t channel) const {
    float* to = products + tile * kRowStride + blocked(channel, block_stride);
    if constexpr (std::is_integral_v<Word>) {
      return {to, tile_units + tile * padded(kPoints), load(filter_units + channel)};
    } else {
      return {to, nullptr, splat(1)};
    }
  }
};

template <size_t kSide, typename Word, size_t kPoints = window_points(kSide)>
HWY_NOINLINE void multiply_tiles(TileProduct<kPoints, Word> first, const TileRun& run,
                                 size_t outputs) {
  constexpr size_t kLast = kSide + 1;
  for (size_t point = 0; point < kPoints; ++point) {
    const bool in_last_column = point % (kLast + 1) == kLast;
    size_t end = in_last_column ? run.end_full_width : run.count;
    if (point / (kLast + 1) == kLast) end = run.end_full_height;
    TileProduct<kPoints, Word> product = first;
    product.inputs += point * kBlock;
    product.weights += point * product.depth * outputs;
    product.products += point * kBlock;
    if constexpr (std::is_integral_v<Word>) {
      product.tile_units += point;
      product.filter_units += point * outputs;
    }
    multiply(product, in_last_column ? run.first_full_width : 0, end, outputs);
  }
}

// Convolves a run of tiles, through all three stages.
template <size_t kSide>
void convolve_tiles(const Pass& pass, const Matrices& filters, const Tiling& tiling,
                    const TileRun& run, WinogradScratch& scratch) {
  const size_t tiles = run.count;
  constexpr size_t kPoints = window_points(kSide);
  constexpr size_t kTileStride = kPoints * kBlock;
  const size_t block_stride = tiles * kTileStride;
  float* windows = scratch.windows.data();
  float* products = scratch.products.data();

  if (filters.precision == Precision::int16) {
    for (size_t tile = 0; tile < tiles; ++tile) {
      transform_input<kSide>(pass.input, pass.inputs, tiling.window(run.tiles[tile]), windows,
                             kTileStride);
      quantise<kPoints>(windows, pass.inputs, &scratch.pairs[tile * kTileStride], block_stride,
                        &scratch.units[tile * padded(kPoints)]);
    }
    multiply_tiles<kSide, int32_t>(
        {scratch.pairs.data(), filters.pairs.data(), pass.inputs / 2, block_stride, products,
         scratch.units.data(), filters.units.data()},
        run, pass.outputs);
  } else {
    for (size_t tile = 0; tile < tiles; ++tile) {
      transform_input<kSide>(pass.input, pass.inputs, tiling.window(run.tiles[tile]),
                             windows + tile * kTileStride, block_stride);
    }
    multiply_tiles<kSide, float>(
        {windows, filters.values.data(), pass.inputs, block_stride, products}, run, pass.outputs);
  }

  for (size_t tile = 0; tile < tiles; ++tile) {
    transform_output<kSide>(pass, run.tiles[tile] / tiling.tiles_per_board(),
                            tiling.window(run.tiles[tile]), products + tile * kTileStride,
                            block_stride);
  }
}

inline void winograd(const Pass& pass, const Matrices& filters, const Tiling& tiling,
                     WinogradScratch& scratch) {
  constexpr std::array kBySide = {convolve_tiles<3>, convolve_tiles<4>, convolve_tiles<5>};
  const size_t tiles = pass.rows * tiling.tiles_per_board();
  for (size_t first = 0; first < tiles; first += scratch.tiles) {
    kBySide[tiling.side() - kSmallestTile](
        pass, filters, tiling, tiling.run(first, HWY_MIN(scratch.tiles, tiles - first)), scratch);
  }
  activate(pass, 0, pass.rows * pass.points);
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
