// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_MATMUL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_MATMUL_INL_H
#undef KEIMA_CPU_MATMUL_INL_H
#else
#define KEIMA_CPU_MATMUL_INL_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "net/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// The sums of this many rows and two vectors of columns stay in registers. A 9x9 board is 9 tiles.
constexpr size_t kRegisterRows = HWY_ARCH_X86 && kLanes < 16 ? 6 : 9;

HWY_INLINE Vec multiply_add(Vec a, Vec b, Vec sum) { return hn::MulAdd(a, b, sum); }

// Each lane of `a` and `b` is a pair of int16.
HWY_INLINE IntVec multiply_add(IntVec a, IntVec b, IntVec sum) {
  const hn::Repartition<int16_t, IntTag> halves;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2
  IntVec unused = hn::Zero(kInts);
  return hn::ReorderWidenMulAccumulate(kInts, hn::BitCast(halves, a), hn::BitCast(halves, b), sum,
                                       unused);
#else
  return sum + hn::WidenMulPairwiseAdd(kInts, hn::BitCast(halves, a), hn::BitCast(halves, b));
#endif
}

// Hides a finished sum's origin from GCC, which otherwise copies it at every step of the loop.
template <typename Vector>
HWY_INLINE Vector opaque(Vector sum) {
#if HWY_COMPILER_GCC_ACTUAL && HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2
  asm("" : "+v"(sum.raw));
#endif
  return sum;
}

// A Product is the left matrix, the weights, and the destination of one multiplication:
//   Word                           float, or int32_t for a pair of int16
//   depth                          words in a row
//   weights                        panels, [columns / kBlock, depth, kBlock]
//   words(row, first)              a row's block of words that starts at `first`
//   row_stride()                   from those to the next row's
//   sink(row, column)              whose accept(sum, r) takes a vector of results for row + r
// Each sum is taken in order of depth whatever block it falls in, so rows do not affect each other.
template <size_t kRows, size_t kVectors, typename Product>
HWY_INLINE void multiply_block(const Product& product, size_t row, size_t column) {
  using Word = typename Product::Word;
  const hn::Rebind<Word, FloatTag> tag;
  const size_t depth = product.depth;
  const Word* weights = product.weights + blocked(column, depth * kBlock);
  const size_t next_vector = blocked(kLanes, depth * kBlock);
  // The first rows fetch the next panels of a wide layer, which come from far out in the caches.
  const bool prefetch = row == 0 && depth > kBlock;
  const size_t ahead = 2 * depth * kBlock;

  hn::Vec<decltype(tag)> sums[kRows][kVectors];
  KEIMA_UNROLL
  for (size_t r = 0; r < kRows; ++r) {
    KEIMA_UNROLL
    for (size_t v = 0; v < kVectors; ++v) sums[r][v] = hn::Zero(tag);
  }

  size_t first = 0;
  do {
    const Word* word = product.words(row, first);
    const Word* end = word + HWY_MIN(kBlock, depth - first);
    do {
      hn::Vec<decltype(tag)> right[kVectors];
      KEIMA_UNROLL
      for (size_t v = 0; v < kVectors; ++v) right[v] = hn::Load(tag, weights + v * next_vector);
      KEIMA_UNROLL
      for (size_t r = 0; r < kRows; ++r) {
        const auto left = hn::Set(tag, word[r * product.row_stride()]);
        KEIMA_UNROLL
        for (size_t v = 0; v < kVectors; ++v) sums[r][v] = multiply_add(left, right[v], sums[r][v]);
      }
      if (prefetch) {
        hwy::Prefetch(weights + ahead);
        if constexpr (kVectors * kLanes > kBlock) hwy::Prefetch(weights + ahead + next_vector);
      }
      weights += kBlock;
    } while (++word != end);
  } while ((first += kBlock) < depth);

  KEIMA_UNROLL
  for (size_t v = 0; v < kVectors; ++v) {
    const auto sink = product.sink(row, column + v * kLanes);
    KEIMA_UNROLL
    for (size_t r = 0; r < kRows; ++r) sink.accept(opaque(sums[r][v]), r);
  }
}

template <size_t kRows, size_t kVectors, typename Product>
HWY_INLINE void multiply_rows(const Product& product, size_t row, size_t end, size_t column) {
  for (; row + kRows <= end; row += kRows) multiply_block<kRows, kVectors>(product, row, column);
  if constexpr (kRows > 1) {
    if (row < end) multiply_rows<(kRows > 3 ? kRows - 3 : 1), kVectors>(product, row, end, column);
  }
}

// Multiplies the rows from `row` up to `end`.
template <typename Product>
HWY_INLINE void multiply(const Product& product, size_t row, size_t end, size_t columns) {
  size_t column = 0;
  for (; column + 2 * kLanes <= columns; column += 2 * kLanes) {
    multiply_rows<kRegisterRows, 2>(product, row, end, column);
  }
  if constexpr (kLanes == kBlock) {
    if (column < columns) multiply_rows<kRegisterRows, 1>(product, row, end, column);
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
