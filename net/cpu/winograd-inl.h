// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_WINOGRAD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_WINOGRAD_INL_H
#undef KEIMA_CPU_WINOGRAD_INL_H
#else
#define KEIMA_CPU_WINOGRAD_INL_H
#endif

#include <hwy/highway.h>

#include <type_traits>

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

template <size_t kPoints, typename Word>
HWY_NOINLINE void multiply_tiles(TileProduct<kPoints, Word> first, size_t tiles, size_t outputs) {
  for (size_t point = 0; point < kPoints; ++point) {
    TileProduct<kPoints, Word> product = first;
    product.inputs += point * kBlock;
    product.weights += point * product.depth * outputs;
    product.products += point * kBlock;
    if constexpr (std::is_integral_v<Word>) {
      product.tile_units += point;
      product.filter_units += point * outputs;
    }
    multiply(product, 0, tiles, outputs);
  }
}

// Convolves the tiles from `first` on, through all three stages.
template <size_t kSide>
void convolve_tiles(const Pass& pass, const WinogradFilters& filters, const Tiling& tiling,
                    size_t first, size_t tiles, WinogradScratch& scratch) {
  constexpr size_t kPoints = window_points(kSide);
  constexpr size_t kTileStride = kPoints * kBlock;
  const size_t block_stride = tiles * kTileStride;
  float* windows = scratch.windows.data();
  float* products = scratch.products.data();

  if (filters.precision == Precision::int16) {
    for (size_t tile = 0; tile < tiles; ++tile) {
      transform_input<kSide>(pass.input, pass.inputs, tiling.window(first + tile), windows,
                             kTileStride);
      quantise<kPoints>(windows, pass.inputs, &scratch.pairs[tile * kTileStride], block_stride,
                        &scratch.units[tile * padded(kPoints)]);
    }
    multiply_tiles<kPoints, int32_t>(
        {scratch.pairs.data(), filters.pairs.data(), pass.inputs / 2, block_stride, products,
         scratch.units.data(), filters.units.data()},
        tiles, pass.outputs);
  } else {
    for (size_t tile = 0; tile < tiles; ++tile) {
      transform_input<kSide>(pass.input, pass.inputs, tiling.window(first + tile),
                             windows + tile * kTileStride, block_stride);
    }
    multiply_tiles<kPoints, float>(
        {windows, filters.values.data(), pass.inputs, block_stride, products}, tiles, pass.outputs);
  }

  for (size_t tile = 0; tile < tiles; ++tile) {
    transform_output<kSide>(pass, (first + tile) / tiling.tiles_per_board(),
                            tiling.window(first + tile), products + tile * kTileStride,
                            block_stride);
  }
}

inline void winograd(const Pass& pass, const WinogradFilters& filters, const Tiling& tiling,
                     WinogradScratch& scratch) {
  const auto convolve = tiling.side() == 3 ? convolve_tiles<3> : convolve_tiles<4>;
  const size_t tiles = pass.rows * tiling.tiles_per_board();
  for (size_t first = 0; first < tiles; first += scratch.tiles) {
    convolve(pass, filters, tiling, first, HWY_MIN(scratch.tiles, tiles - first), scratch);
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
