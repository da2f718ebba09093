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

#include "net/backend/cpu/activations-inl.h"
#include "net/backend/cpu/matmul-inl.h"
#include "net/backend/cpu/quantise-inl.h"
#include "net/backend/cpu/quantise_rows-inl.h"
#include "net/backend/cpu/winograd_transforms-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// One window point's multiplication, in which each row is a tile. See multiply_block. The inputs
// and the products are both [blocks, tiles, kPoints, kBlock], so rows are a constant apart.
template <size_t kPoints, typename WordType, typename Sum>
struct TileProduct {
  using Word = WordType;
  static constexpr bool kIsCached = std::is_integral_v<Sum>;  // Such layers are narrow.
  static constexpr size_t kAdjacent = kBlock;
  static constexpr size_t kRowStride = kPoints * kBlock;
  static constexpr size_t kNextLeft = kBlock;
  static constexpr bool kScales = !std::is_same_v<Word, Sum>;

  struct Sink {
    Sum* products;
    const float* tile_units;
    Vec filter_units;

    template <typename Vector>
    HWY_INLINE void accept(Vector sum, size_t r) const {
      if constexpr (kScales) {
        const Vec units = filter_units * splat(tile_units[r * padded(kPoints)]);
        store(hn::ConvertTo(kFloats, sum) * units, products + r * kRowStride);
      } else {
        store(sum, products + r * kRowStride);
      }
    }
  };

  const Word* inputs;
  const Word* weights;
  size_t depth;
  size_t block_stride;
  Sum* products;
  const float* tile_units = nullptr;
  const float* filter_units = nullptr;

  static constexpr size_t row_stride() { return kRowStride; }
  HWY_INLINE const Word* words(size_t tile, size_t first) const {
    return inputs + tile * kRowStride + blocked(first, block_stride);
  }
  HWY_INLINE Sink sink(size_t tile, size_t channel) const {
    Sum* to = products + tile * kRowStride + blocked(channel, block_stride);
    if constexpr (kScales) {
      return {to, tile_units + tile * padded(kPoints), load(filter_units + channel)};
    } else {
      return {to, nullptr, splat(1)};
    }
  }
};

template <size_t kSide, typename Product>
HWY_NOINLINE void multiply_tiles(Product first, const TileRun& run, size_t width) {
  for (size_t point = 0; point < window_points(kSide); ++point) {
    Product product = first;
    product.inputs += point * kBlock;
    product.weights += point * product.depth * width;
    product.products += point * kBlock;
    if constexpr (Product::kScales) {
      product.tile_units += point;
      product.filter_units += point * width;
    }
    const auto [tile, end] = run.needing(point, kSide);
    multiply(product, tile, end, width);
  }
}

// Takes transformed inputs to finished outputs, a band of outputs at a time, so that the products
// are still in the nearest caches when they are transformed.
template <size_t kSide, typename Word, typename Sum, size_t kPoints>
HWY_INLINE void finish_tiles(const Pass& pass, const Tiling& tiling, const TileRun& run,
                             size_t band, TileProduct<kPoints, Word, Sum> product,
                             const float* board_units = nullptr) {
  for (size_t first = 0; first < pass.outputs; first += band) {
    const size_t width = HWY_MIN(band, pass.outputs - first);
    multiply_tiles<kSide>(product, run, width);
    transform_outputs<kSide, Sum>(
        pass, tiling, run, {first, width, product.products, board_units, product.filter_units});
    product.weights += width * kPoints * product.depth;
    if constexpr (std::is_integral_v<Word>)
      product.filter_units += std::is_integral_v<Sum> ? width : width * kPoints;
  }
}

// Convolves a run of tiles, through all three stages.
template <size_t kSide>
void convolve_tiles(const Pass& pass, const Matrices& filters, const Tiling& tiling,
                    const TileRun& run, WinogradScratch& scratch) {
  constexpr size_t kPoints = window_points(kSide);
  constexpr size_t kTileStride = kPoints * kBlock;
  const size_t block_stride = run.count * kTileStride;
  const auto window = [&](size_t tile) { return tiling.window(run.tiles[tile]); };
  float* windows = scratch.windows.data();
  int32_t* pairs = scratch.pairs.data();

  if (filters.precision == Precision::fp32) {
    for (size_t tile = 0; tile < run.count; ++tile) {
      transform_input<kSide>(pass.input, pass.inputs, window(tile), windows + tile * kTileStride,
                             block_stride);
    }
    finish_tiles<kSide, float, float, kPoints>(
        pass, tiling, run, filters.band,
        {windows, filters.values.data(), pass.inputs, block_stride, scratch.products.data()});
  } else if constexpr (has_integer_transforms(kSide, Precision::int16)) {
    transform_rounded(scratch.boards, pass.inputs / 2, tiling, run, pairs);
    finish_tiles<kSide, int32_t, int32_t, kPoints>(
        pass, tiling, run, filters.band,
        {pairs, filters.pairs.data(), pass.inputs / 2, block_stride, scratch.sums.data(), nullptr,
         filters.units.data()},
        scratch.boards.units.data());
  } else {
    for (size_t tile = 0; tile < run.count; ++tile) {
      transform_input<kSide>(pass.input, pass.inputs, window(tile), windows, kTileStride);
      quantise<kPoints>(windows, pass.inputs, pairs + tile * kTileStride, block_stride,
                        &scratch.units[tile * padded(kPoints)]);
    }
    finish_tiles<kSide, int32_t, float, kPoints>(
        pass, tiling, run, filters.band,
        {pairs, filters.pairs.data(), pass.inputs / 2, block_stride, scratch.products.data(),
         scratch.units.data(), filters.units.data()});
  }
}

inline void winograd(const Pass& pass, const Matrices& filters, const Tiling& tiling,
                     WinogradScratch& scratch) {
  constexpr std::array kBySide = {convolve_tiles<3>, convolve_tiles<4>, convolve_tiles<5>};
  if (has_integer_transforms(tiling.side(), filters.precision)) round_boards(pass, scratch.boards);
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
