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
    const float* tile_scales;
    Vec filter_scales;

    template <typename Vector>
    HWY_INLINE void accept(Vector sum, size_t r) const {
      if constexpr (kScales) {
        const Vec scales = filter_scales * splat(tile_scales[r * padded(kPoints)]);
        store(hn::ConvertTo(kFloats, sum) * scales, products + r * kRowStride);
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
  const float* tile_scales = nullptr;
  const float* filter_scales = nullptr;

  static constexpr size_t row_stride() { return kRowStride; }
  HWY_INLINE const Word* words(size_t tile, size_t first) const {
    return inputs + tile * kRowStride + blocked(first, block_stride);
  }
  HWY_INLINE Sink sink(size_t tile, size_t channel) const {
    Sum* to = products + tile * kRowStride + blocked(channel, block_stride);
    if constexpr (kScales) {
      return {to, tile_scales + tile * padded(kPoints), load(filter_scales + channel)};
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
      product.tile_scales += point;
      product.filter_scales += point * width;
    }
    const auto [tile, end] = run.needing(point, kSide);
    multiply(product, tile, end, width);
  }
}

// Takes transformed inputs to finished outputs, a band of outputs at a time, so that the products
// are still in the nearest caches when they are transformed.
template <size_t kSide, typename Word, typename Sum, size_t kPoints>
HWY_INLINE void finish_tiles(const KernelArgs& args, const Tiling& tiling, const TileRun& run,
                             size_t band, TileProduct<kPoints, Word, Sum> product,
                             const float* board_scales = nullptr) {
  for (size_t first = 0; first < args.outputs; first += band) {
    const size_t width = HWY_MIN(band, args.outputs - first);
    multiply_tiles<kSide>(product, run, width);
    transform_outputs<kSide, Sum>(
        args, tiling, run, {first, width, product.products, board_scales, product.filter_scales});
    product.weights += width * kPoints * product.depth;
    if constexpr (std::is_integral_v<Word>)
      product.filter_scales += std::is_integral_v<Sum> ? width : width * kPoints;
  }
}

// Convolves a run of tiles, through all three stages.
template <size_t kSide>
void convolve_tiles(const KernelArgs& args, const Matrices& filters, const Tiling& tiling,
                    const TileRun& run, WinogradScratch& scratch) {
  constexpr size_t kPoints = window_points(kSide);
  constexpr size_t kTileStride = kPoints * kBlock;
  const size_t block_stride = run.count * kTileStride;
  const auto window = [&](size_t tile) { return tiling.window(run.tiles[tile]); };
  float* windows = scratch.windows.data();
  int32_t* pairs = scratch.pairs.data();

  if (filters.precision == Precision::fp32) {
    for (size_t tile = 0; tile < run.count; ++tile) {
      transform_input<kSide>(args.input, args.inputs, window(tile), windows + tile * kTileStride,
                             block_stride);
    }
    finish_tiles<kSide, float, float, kPoints>(
        args, tiling, run, filters.band,
        {windows, filters.values.data(), args.inputs, block_stride, scratch.products.data()});
  } else if constexpr (has_integer_transforms(kSide, Precision::int16)) {
    transform_quantised(scratch.boards, args.inputs / 2, tiling, run, pairs);
    finish_tiles<kSide, int32_t, int32_t, kPoints>(
        args, tiling, run, filters.band,
        {pairs, filters.pairs.data(), args.inputs / 2, block_stride, scratch.sums.data(), nullptr,
         filters.scales.data()},
        scratch.boards.scales.data());
  } else {
    for (size_t tile = 0; tile < run.count; ++tile) {
      transform_input<kSide>(args.input, args.inputs, window(tile), windows, kTileStride);
      quantise<kPoints>(windows, args.inputs, pairs + tile * kTileStride, block_stride,
                        &scratch.scales[tile * padded(kPoints)]);
    }
    finish_tiles<kSide, int32_t, float, kPoints>(
        args, tiling, run, filters.band,
        {pairs, filters.pairs.data(), args.inputs / 2, block_stride, scratch.products.data(),
         scratch.scales.data(), filters.scales.data()});
  }
}

inline void winograd(const KernelArgs& args, const Matrices& filters, const Tiling& tiling,
                     WinogradScratch& scratch) {
  constexpr std::array kBySide = {convolve_tiles<3>, convolve_tiles<4>, convolve_tiles<5>};
  if (has_integer_transforms(tiling.side(), filters.precision))
    quantise_boards(args, scratch.boards);
  const size_t tiles = args.rows * tiling.tiles_per_board();
  for (size_t first = 0; first < tiles; first += scratch.tiles) {
    kBySide[tiling.side() - kSmallestTile](
        args, filters, tiling, tiling.run(first, HWY_MIN(scratch.tiles, tiles - first)), scratch);
  }
  activate(args, 0, args.rows * args.points);
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
