// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_QUANTISE_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_QUANTISE_ROWS_INL_H
#undef KEIMA_CPU_QUANTISE_ROWS_INL_H
#else
#define KEIMA_CPU_QUANTISE_ROWS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "net/backend/cpu/quantise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// These quantise the rows of a plain matrix to int16, each to a length of kActivationLength.

constexpr float kLeastLength = 1e-30F;

// `count` rows of `size` values, which is whole blocks. They start `stride` apart.
struct Rows {
  const float* values;
  size_t count;
  size_t size;
  size_t stride;

  const float* operator[](size_t row) const { return values + row * stride; }
};

// The squared lengths of the rows from `first` on, a row a lane. Lanes past the last row repeat it.
HWY_INLINE Vec squares_of(const Rows& rows, size_t first) {
  const float* starts[kLanes];
  Vec sums[kLanes];
  KEIMA_UNROLL
  for (size_t lane = 0; lane < kLanes; ++lane) {
    starts[lane] = rows[HWY_MIN(first + lane, rows.count - 1)];
    sums[lane] = splat(0);
  }
  for (size_t i = 0; i < rows.size; i += kLanes) {
    KEIMA_UNROLL
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const Vec value = load(starts[lane] + i);
      sums[lane] = hn::MulAdd(value, value, sums[lane]);
    }
  }
  return sum_each<0, kLanes>(sums);
}

// For a row whose squares overflow or vanish in fp32.
HWY_NOINLINE inline float careful_length(const float* row, size_t size) {
  double square = 0;
  for (size_t i = 0; i < size; ++i) square += double{row[i]} * row[i];
  return std::max(static_cast<float>(std::sqrt(square)), kLeastLength);
}

// Pairs element i with element i + size / 2.
HWY_INLINE void quantise_row(const float* row, size_t size, float factor, int32_t* pairs) {
  const hn::CappedTag<float, kBlock / 2> half;
  const auto quantise_by = [&](auto tag) HWY_ATTR {
    for (size_t i = 0; i < size / 2; i += hn::Lanes(tag)) {
      const auto pair = quantise_pair(tag, hn::Load(tag, row + i),
                                      hn::Load(tag, row + size / 2 + i), hn::Set(tag, factor));
      hn::Store(pair, hn::RebindToSigned<decltype(tag)>(), pairs + i);
    }
  };
  size % (2 * kLanes) == 0 ? quantise_by(kFloats) : quantise_by(half);
}

// `scales` receives what 1 stands for in each row.
HWY_NOINLINE inline void quantise_rows(Rows rows, int32_t* pairs, float* scales) {
  for (size_t first = 0; first < rows.count; first += kLanes) {
    const size_t count = HWY_MIN(kLanes, rows.count - first);
    const Vec squares = squares_of(rows, first);
    const auto is_safe = hn::And(squares > splat(kSmallSquare), squares < splat(kLargeSquare));
    store_some(hn::Sqrt(squares) * splat(1 / kActivationLength), scales + first, count);
    if (HWY_LIKELY(hn::AllTrue(kFloats, is_safe))) continue;
    // Each row's scale must not depend on its neighbours.
    HWY_ALIGN float safe_squares[kLanes];
    store(hn::IfThenElseZero(is_safe, squares), safe_squares);
    for (size_t lane = 0; lane < count; ++lane) {
      if (safe_squares[lane] == 0)
        scales[first + lane] = careful_length(rows[first + lane], rows.size) / kActivationLength;
    }
  }
  // In a loop of its own, so that no row waits for its square root.
  for (size_t row = 0; row < rows.count; ++row)
    quantise_row(rows[row], rows.size, 1 / scales[row], pairs + row * rows.size / 2);
}

// From the least of the values and zero to the greatest. `count` is whole blocks.
HWY_INLINE float range_of(const float* values, size_t count) {
  Vec least[kBlockVectors];
  Vec greatest[kBlockVectors];
  KEIMA_UNROLL
  for (size_t v = 0; v < kBlockVectors; ++v) least[v] = greatest[v] = splat(0);
  for (size_t i = 0; i < count; i += kBlock) {
    KEIMA_UNROLL
    for (size_t v = 0; v < kBlockVectors; ++v) {
      const Vec value = load(values + i + v * kLanes);
      least[v] = hn::Min(least[v], value);
      greatest[v] = hn::Max(greatest[v], value);
    }
  }
  KEIMA_UNROLL
  for (size_t v = 1; v < kBlockVectors; ++v) {
    least[0] = hn::Min(least[0], least[v]);
    greatest[0] = hn::Max(greatest[0], greatest[v]);
  }
  return hn::ReduceMax(kFloats, greatest[0]) - hn::ReduceMin(kFloats, least[0]);
}

template <typename Tag>
HWY_INLINE void quantise_board(Tag tag, const KernelArgs& args, size_t board, float factor,
                               QuantisedBoards& quantised) {
  const size_t channels = args.inputs;
  const size_t width = args.width;
  const size_t line_stride = quantised.line_stride;
  const auto factors = hn::Set(tag, factor);
  for (size_t word = 0; word < channels / 2; word += hn::Lanes(tag)) {
    const float* low = args.input + board * args.points * channels + word;
    int32_t* line = quantised.pairs.data() + blocked(word, quantised.block_stride) +
                    quantised.window(board, 1, 1);
    for (const float* end = low + args.points * channels; low != end; line += line_stride) {
      for (size_t x = 0; x < width; ++x, low += channels) {
        hn::Store(
            quantise_pair(tag, hn::Load(tag, low), hn::Load(tag, low + channels / 2), factors),
            hn::RebindToSigned<Tag>(), line + x * kBlock);
      }
    }
  }
}

// Quantises each board of a step's input to a range of kIntegerRange, for integer transforms.
HWY_NOINLINE inline void quantise_boards(const KernelArgs& args, QuantisedBoards& quantised) {
  const size_t size = args.points * args.inputs;
  for (size_t board = 0; board < args.rows; ++board) {
    const float range = std::max(range_of(args.input + board * size, size), kLeastLength);
    quantised.scales[board] = range / kIntegerRange;
    if (args.inputs % (2 * kLanes) == 0) {
      quantise_board(kFloats, args, board, kIntegerRange / range, quantised);
    } else if constexpr (kLanes == kBlock) {
      quantise_board(hn::Half<FloatTag>(), args, board, kIntegerRange / range, quantised);
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
