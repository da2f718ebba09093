// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_FILTER_GRADIENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_FILTER_GRADIENTS_INL_H
#undef KEIMA_CPU_FILTER_GRADIENTS_INL_H
#else
#define KEIMA_CPU_FILTER_GRADIENTS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "net/backend/cpu/interpolation.h"
#include "net/backend/cpu/vectors-inl.h"
#include "train/learner/cpu/gradient_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// The sums of this many of the left's columns and a block of the right's stay in registers.
constexpr size_t kColumnsAtOnce = HWY_ARCH_X86 && kLanes < 16 ? 12 / kBlockVectors : kLanes;

// For one block of each side, from the left's column kFirst on.
template <size_t kFirst = 0>
HWY_INLINE void add_block_products(const Blocks<const float>& left, const float* lefts,
                                   const Blocks<const float>& right, const float* rights,
                                   size_t rows, float* to, size_t to_stride) {
  constexpr size_t kCount = HWY_MIN(kColumnsAtOnce, kBlock - kFirst);
  Vec sums[kCount][kBlockVectors];
  const auto place = [&](size_t i) {
    return to + (kFirst + i / kBlockVectors) * to_stride + i % kBlockVectors * kLanes;
  };
  KEIMA_UNROLL
  for (size_t i = 0; i < kCount * kBlockVectors; ++i)
    sums[i / kBlockVectors][i % kBlockVectors] = splat(0);
  const float* a = lefts + kFirst;
  const float* b = rights;
  size_t rows_left = rows;
  do {
    Vec line[kBlockVectors];
    KEIMA_UNROLL
    for (size_t v = 0; v < kBlockVectors; ++v) line[v] = opaque(load(b + v * kLanes));
    KEIMA_UNROLL
    for (size_t i = 0; i < kCount; ++i) {
      const Vec factor = splat(a[i]);
      KEIMA_UNROLL
      for (size_t v = 0; v < kBlockVectors; ++v)
        sums[i][v] = hn::MulAdd(factor, line[v], sums[i][v]);
    }
    a += left.row_stride;
    b += right.row_stride;
  } while (--rows_left > 0);
  KEIMA_UNROLL
  for (size_t i = 0; i < kCount * kBlockVectors; ++i)
    store(opaque(sums[i / kBlockVectors][i % kBlockVectors]) + load(place(i)), place(i));
  if constexpr (kFirst + kCount < kBlock)
    add_block_products<kFirst + kCount>(left, lefts, right, rights, rows, to, to_stride);
}

HWY_NOINLINE inline void add_products(Blocks<const float> left, Blocks<const float> right,
                                      size_t rows, Blocks<float> sums) {
  if (rows == 0) return;
  for (size_t i = 0; i < left.width; i += kBlock) {
    for (size_t j = 0; j < right.width; j += kBlock) {
      add_block_products(left, left.values + blocked(i, left.block_stride), right,
                         right.values + blocked(j, right.block_stride), rows,
                         sums.values + i * sums.row_stride + blocked(j, sums.block_stride),
                         sums.row_stride);
    }
  }
}

// The transpose of Transform::output: the values at the nodes of a polynomial with these terms.
template <size_t kSide>
HWY_INLINE void spread_line(const Vec (&in)[kSide], Vec (&out)[kSide + 2]) {
  constexpr std::array kNodes = interpolation_nodes(kSide);
  KEIMA_UNROLL
  for (size_t i = 0; i <= kSide; ++i) {
    // Odd and even terms apart, so that opposite nodes share their work.
    const auto square = static_cast<float>(kNodes[i] * kNodes[i]);
    Vec parts[2];
    KEIMA_UNROLL
    for (size_t term = kSide; term > 0; --term) {
      Vec& part = parts[(term - 1) % 2];
      part = term + 2 > kSide ? in[term - 1] : hn::MulAdd(splat(square), part, in[term - 1]);
    }
    out[i] = kNodes[i] == 0 ? in[0]
                            : hn::MulAdd(splat(static_cast<float>(kNodes[i])), parts[1], parts[0]);
  }
  out[kSide + 1] = in[kSide - 1];
}

// Spreads each tile of `values` over its window: [blocks, tiles, window points, kBlock].
template <size_t kSide>
HWY_NOINLINE void spread_tiles(const float* values, size_t channels, const Tiling& tiling,
                               const TileRun& run, float* to) {
  constexpr size_t kWindow = kSide + 2;
  constexpr size_t kTileStride = window_points(kSide) * kBlock;
  const size_t block_stride = run.count * kTileStride;
  for (size_t tile = 0; tile < run.count; ++tile, to += kTileStride) {
    // The values come from main memory, and tiles read them in an order that defeats the CPU's own
    // fetching.
    const float* ahead = values + (tile + tiling.tiles_per_board()) * kSide * kSide * channels;
    for (size_t i = 0; i < kSide * kSide * channels; i += kBlock) __builtin_prefetch(ahead + i);
    const int32_t* window = tiling.window(run.tiles[tile]) + kWindow + 1;
    const float* points[kSide][kSide];
    for (size_t y = 0; y < kSide; ++y) {
      for (size_t x = 0; x < kSide; ++x)
        points[y][x] = values + window[y * kWindow + x] * static_cast<ptrdiff_t>(channels);
    }
    for (size_t channel = 0; channel < channels; channel += kLanes) {
      Vec rows[kSide][kWindow];
      KEIMA_UNROLL
      for (size_t y = 0; y < kSide; ++y) {
        Vec row[kSide];
        KEIMA_UNROLL
        for (size_t x = 0; x < kSide; ++x) row[x] = load(points[y][x] + channel);
        spread_line(row, rows[y]);
      }
      float* block = to + blocked(channel, block_stride);
      KEIMA_UNROLL
      for (size_t x = 0; x < kWindow; ++x) {
        Vec column[kSide];
        Vec result[kWindow];
        KEIMA_UNROLL
        for (size_t y = 0; y < kSide; ++y) column[y] = rows[y][x];
        spread_line(column, result);
        KEIMA_UNROLL
        for (size_t y = 0; y < kWindow; ++y) store(result[y], block + (y * kWindow + x) * kBlock);
      }
    }
  }
}

// The loss is linear in the gradient that the convolution gave, with `forward` as the factors. So
// its filters' gradient needs the same transformed windows, and no second transform of the input.
inline void back_filters(const KernelArgs& args, const float* forward, const Tiling& tiling,
                         WinogradScratch& scratch, float* gradient) {
  constexpr std::array kBySide = {spread_tiles<3>, spread_tiles<4>, spread_tiles<5>};
  const size_t side = tiling.side();
  const TileRun run = tiling.run(0, args.rows * tiling.tiles_per_board());
  kBySide[side - kSmallestTile](forward, args.outputs, tiling, run, scratch.products.data());

  const size_t tile_stride = window_points(side) * kBlock;
  for (size_t point = 0; point < window_points(side); ++point) {
    const auto [first, end] = run.needing(point, side);
    const auto tiles = [&](const Floats& all, size_t width) {
      return Blocks<const float>{all.data() + first * tile_stride + point * kBlock, width,
                                 tile_stride, run.count * tile_stride};
    };
    add_products(tiles(scratch.products, args.outputs), tiles(scratch.windows, args.inputs),
                 end - first,
                 Blocks<float>::by_panels(gradient + point * args.outputs * args.inputs,
                                          args.outputs, args.inputs));
  }
}

// The points that see one word at one tap add up their gradients, and its planes then share that.
inline void back_input_convolution(const KernelArgs& args, const uint32_t* planes,
                                   const InputFilters& filters, InputPatternTable& table,
                                   float* gradient) {
  const size_t channels = args.inputs;
  const size_t side = filters.side;
  const size_t taps = side * side;
  const size_t width = args.width;
  const size_t height = args.points / width;
  const size_t words = plane_words(filters.planes);
  const size_t tap_stride = padded(filters.planes) * channels;
  const auto add_channels = [&](const float* from, size_t from_stride, float* to, size_t to_stride)
                                HWY_ATTR {
                                  for (size_t block = 0; block < channels / kBlock;
                                       ++block, from += from_stride, to += to_stride) {
                                    KEIMA_UNROLL
                                    for (size_t i = 0; i < kBlock; i += kLanes)
                                      store(load(to + i) + load(from + i), to + i);
                                  }
                                };
  for (size_t board = 0; board < args.rows; ++board) {
    table.index(planes + board * words * args.points, width, height, filters);
    float* sums = table.sums.data();
    const size_t stride = table.stride;
    std::fill_n(sums, table.patterns.size() * taps * channels, 0.0F);
    for (size_t word = 0; word < words; ++word) {
      const uint32_t* starts = &table.starts[word * table.word_stride];
      const float* input = args.input + board * args.points * channels;
      for (size_t y = 0; y < height; ++y) {
        for (size_t x = 0; x < width; ++x, input += channels) {
          for (size_t down = 0; down < side; ++down) {
            for (size_t across = 0; across < side; ++across) {
              float* sum = sums + starts[(y + down) * stride + x + across];
              add_channels(input, kBlock, sum + (down * side + across) * kBlock, taps * kBlock);
            }
          }
        }
      }
    }
    for (const InputPatternTable::Pattern& pattern : table.patterns) {
      for (uint32_t bits = pattern.bits; bits != 0; bits &= bits - 1) {
        float* plane =
            gradient + (pattern.first_plane + hwy::Num0BitsBelowLS1Bit_Nonzero32(bits)) * channels;
        for (size_t tap = 0; tap < taps; ++tap)
          add_channels(sums + tap * kBlock, taps * kBlock, plane + tap * tap_stride, kBlock);
      }
      sums += taps * channels;
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
