// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_ROUND_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_ROUND_ROWS_INL_H
#undef KEIMA_CPU_ROUND_ROWS_INL_H
#else
#define KEIMA_CPU_ROUND_ROWS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "net/backend/cpu/quantise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// These round the rows of a plain matrix to int16, each to a length of kActivationLength.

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
HWY_INLINE void round_row(const float* row, size_t size, float factor, int32_t* pairs) {
  const hn::CappedTag<float, kBlock / 2> half;
  const auto round_by = [&](auto tag) HWY_ATTR {
    for (size_t i = 0; i < size / 2; i += hn::Lanes(tag)) {
      const auto pair = round_pair(tag, hn::Load(tag, row + i), hn::Load(tag, row + size / 2 + i),
                                   hn::Set(tag, factor));
      hn::Store(pair, hn::RebindToSigned<decltype(tag)>(), pairs + i);
    }
  };
  size % (2 * kLanes) == 0 ? round_by(kFloats) : round_by(half);
}

// `units` receives what 1 stands for in each row.
HWY_NOINLINE inline void round_rows(Rows rows, int32_t* pairs, float* units) {
  for (size_t first = 0; first < rows.count; first += kLanes) {
    const size_t count = HWY_MIN(kLanes, rows.count - first);
    const Vec squares = squares_of(rows, first);
    const auto is_safe = hn::And(squares > splat(kSmallSquare), squares < splat(kLargeSquare));
    store_some(hn::Sqrt(squares) * splat(1 / kActivationLength), units + first, count);
    if (HWY_LIKELY(hn::AllTrue(kFloats, is_safe))) continue;
    // Each row's unit must not depend on its neighbours.
    HWY_ALIGN float safe_squares[kLanes];
    store(hn::IfThenElseZero(is_safe, squares), safe_squares);
    for (size_t lane = 0; lane < count; ++lane) {
      if (safe_squares[lane] == 0)
        units[first + lane] = careful_length(rows[first + lane], rows.size) / kActivationLength;
    }
  }
  // In a loop of its own, so that no row waits for its square root.
  for (size_t row = 0; row < rows.count; ++row)
    round_row(rows[row], rows.size, 1 / units[row], pairs + row * rows.size / 2);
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
HWY_INLINE void round_board(Tag tag, const Pass& pass, size_t board, float factor,
                            RoundedBoards& rounded) {
  const size_t channels = pass.inputs;
  const size_t width = pass.width;
  const size_t line_stride = rounded.line_stride;
  const auto factors = hn::Set(tag, factor);
  for (size_t word = 0; word < channels / 2; word += hn::Lanes(tag)) {
    const float* low = pass.input + board * pass.points * channels + word;
    int32_t* line =
        rounded.pairs.data() + blocked(word, rounded.block_stride) + rounded.window(board, 1, 1);
    for (const float* end = low + pass.points * channels; low != end; line += line_stride) {
      for (size_t x = 0; x < width; ++x, low += channels) {
        hn::Store(round_pair(tag, hn::Load(tag, low), hn::Load(tag, low + channels / 2), factors),
                  hn::RebindToSigned<Tag>(), line + x * kBlock);
      }
    }
  }
}

// Rounds each board of a pass's input to a range of kIntegerRange, for integer transforms.
HWY_NOINLINE inline void round_boards(const Pass& pass, RoundedBoards& rounded) {
  const size_t size = pass.points * pass.inputs;
  for (size_t board = 0; board < pass.rows; ++board) {
    const float range = std::max(range_of(pass.input + board * size, size), kLeastLength);
    rounded.units[board] = range / kIntegerRange;
    if (pass.inputs % (2 * kLanes) == 0) {
      round_board(kFloats, pass, board, kIntegerRange / range, rounded);
    } else if constexpr (kLanes == kBlock) {
      round_board(hn::Half<FloatTag>(), pass, board, kIntegerRange / range, rounded);
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
