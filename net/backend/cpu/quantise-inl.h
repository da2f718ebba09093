// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_QUANTISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_QUANTISE_INL_H
#undef KEIMA_CPU_QUANTISE_INL_H
#else
#define KEIMA_CPU_QUANTISE_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>

#include "net/backend/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// Words whose halves are `low` and `high`, to which kRounder has been added.
template <typename Tag>
HWY_INLINE auto pair_up(Tag /*tag*/, hn::Vec<Tag> low, hn::Vec<Tag> high) {
  const hn::RebindToSigned<Tag> words;
  const hn::Repartition<int16_t, Tag> halves;
  const auto shifted = hn::ShiftLeft<16>(hn::BitCast(words, high));
  return hn::BitCast(words, hn::OddEven(hn::BitCast(halves, shifted), hn::BitCast(halves, low)));
}

template <typename Tag>
HWY_INLINE auto quantise_pair(Tag tag, hn::Vec<Tag> low, hn::Vec<Tag> high, hn::Vec<Tag> factor) {
  const auto rounder = hn::Set(tag, kRounder);
  return pair_up(tag, hn::MulAdd(low, factor, rounder), hn::MulAdd(high, factor, rounder));
}

// The rest works on one transformed tile, [blocks, kPoints, kBlock], which holds a vector of
// channels for each point.

// Every lane of a sum of squares starts from this, so that no vector has a length of zero.
constexpr float kLeastSquare = 0x1p-110F;
// A tile is measured well if its largest squared length lies between these.
constexpr float kSmallSquare = 0x1p-60F;
constexpr float kLargeSquare = 0x1p120F;

// Adds up each of kCount vectors, from kFirst on, into kLanes / kCount lanes of the result.
template <size_t kFirst, size_t kCount, size_t kSize>
HWY_INLINE Vec sum_each(const Vec (&vectors)[kSize]) {
  if constexpr (kCount == 1) {
    return vectors[kFirst];
  } else {
    const Vec low = sum_each<kFirst, kCount / 2>(vectors);
    Vec high = low;
    if constexpr (kFirst + kCount / 2 < kSize) {
      high = sum_each<kFirst + kCount / 2, kCount / 2>(vectors);
    }
    return hn::ConcatEven(kFloats, high, low) + hn::ConcatOdd(kFloats, high, low);
  }
}

// Stores the squared length at each point from kFirst on, and returns the largest in some lane.
template <size_t kPoints, size_t kFirst = 0>
HWY_INLINE Vec measure(const float* tile, size_t channels, float* squares) {
  constexpr size_t kCount = HWY_MIN(kLanes, kPoints - kFirst);
  Vec sums[kCount];
  KEIMA_UNROLL
  for (size_t i = 0; i < kCount; ++i) sums[i] = splat(kLeastSquare);
  size_t channel = 0;
  do {
    const float* block = tile + blocked(channel, kPoints * kBlock);
    KEIMA_UNROLL
    for (size_t i = 0; i < kCount; ++i) {
      const Vec value = load(block + (kFirst + i) * kBlock);
      sums[i] = hn::MulAdd(value, value, sums[i]);
    }
  } while ((channel += kLanes) < channels);
  const Vec totals = sum_each<0, kLanes>(sums);
  store(totals, squares + kFirst);
  if constexpr (kFirst + kCount < kPoints) {
    return hn::Max(totals, measure<kPoints, kFirst + kCount>(tile, channels, squares));
  } else {
    return totals;
  }
}

// Divides a tile whose squares overflow or vanish by a power of two that cures it, and returns
// that.
HWY_NOINLINE inline float bring_into_range(float* tile, size_t size) {
  Vec largest = splat(0);
  for (size_t i = 0; i < size; i += kLanes) largest = hn::Max(largest, hn::Abs(load(tile + i)));
  const float divisor = hn::ReduceMax(kFloats, largest) > 1 ? 0x1p80F : 0x1p-80F;
  for (size_t i = 0; i < size; i += kLanes) store(load(tile + i) * splat(1 / divisor), tile + i);
  return divisor;
}

// Multiplies by each point's factor, rounds, and pairs channel i with channel i + channels / 2.
template <size_t kPoints, typename Tag>
HWY_INLINE void quantise_to_pairs(Tag tag, const float* tile, size_t channels, const float* factors,
                                  int32_t* pairs, size_t block_stride) {
  for (size_t channel = 0; channel < channels / 2; channel += hn::Lanes(tag)) {
    const float* lows = tile + blocked(channel, kPoints * kBlock);
    const float* highs = tile + blocked(channel + channels / 2, kPoints * kBlock);
    int32_t* block = pairs + blocked(channel, block_stride);
    KEIMA_UNROLL
    for (size_t point = 0; point < kPoints; ++point) {
      const auto pair =
          quantise_pair(tag, hn::Load(tag, lows + point * kBlock),
                        hn::Load(tag, highs + point * kBlock), hn::Set(tag, factors[point]));
      hn::Store(pair, hn::RebindToSigned<Tag>(), block + point * kBlock);
    }
  }
}

// Quantises each point's vector, at a length of kActivationLength, into `pairs`, which is laid out
// as the tile. `scales` receives what 1 then stands for at each point.
template <size_t kPoints>
HWY_NOINLINE void quantise(float* tile, size_t channels, int32_t* pairs, size_t block_stride,
                           float* scales) {
  HWY_ALIGN float squares[padded(kPoints)];
  HWY_ALIGN float factors[padded(kPoints)];
  float divisor = 1;
  const Vec largest = measure<kPoints>(tile, channels, squares);
  if (HWY_UNLIKELY(hn::AllTrue(kFloats, largest < splat(kSmallSquare)) ||
                   !hn::AllTrue(kFloats, largest < splat(kLargeSquare)))) {
    divisor = bring_into_range(tile, kPoints * channels);
    measure<kPoints>(tile, channels, squares);
  }
  for (size_t point = 0; point < kPoints; point += kLanes) {
    const Vec length = hn::Sqrt(load(squares + point));
    store(splat(kActivationLength) / length, factors + point);
    store(length * splat(divisor / kActivationLength), scales + point);
  }
  if (channels % (2 * kLanes) == 0) {
    quantise_to_pairs<kPoints>(kFloats, tile, channels, factors, pairs, block_stride);
  } else if constexpr (kLanes == kBlock) {
    quantise_to_pairs<kPoints>(hn::Half<FloatTag>(), tile, channels, factors, pairs, block_stride);
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
