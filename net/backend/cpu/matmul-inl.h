// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_MATMUL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_MATMUL_INL_H
#undef KEIMA_CPU_MATMUL_INL_H
#else
#define KEIMA_CPU_MATMUL_INL_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <type_traits>

#include "net/backend/cpu/vectors-inl.h"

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

template <typename Word, typename Vector, size_t kCount>
HWY_INLINE void add_products(const Word& word, const Vector (&right)[kCount],
                             Vector (&sums)[kCount]) {
  const Vector left = hn::Set(hn::Rebind<Word, FloatTag>(), word);
  KEIMA_UNROLL
  for (size_t v = 0; v < kCount; ++v) sums[v] = multiply_add(left, right[v], sums[v]);
}

// The same for the case that takes nearly all the time. Left to itself, GCC copies and spills these
// sums after the least change to the code around them, which costs a quarter of the speed.
#if HWY_COMPILER_GCC_ACTUAL && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
HWY_INLINE void add_products(const int32_t& word, const IntVec (&right)[2], IntVec (&sums)[2]) {
  IntVec left;
#if HWY_TARGET <= HWY_AVX3_DL
  asm("vpbroadcastd %[word], %[left]\n\t"
      "vpdpwssd %[right0], %[left], %[sum0]\n\t"
      "vpdpwssd %[right1], %[left], %[sum1]"
      : [sum0] "+&v"(sums[0].raw), [sum1] "+v"(sums[1].raw), [left] "=&v"(left.raw)
      : [word] "m"(word), [right0] "v"(right[0].raw), [right1] "v"(right[1].raw));
#else
  IntVec product;
  asm("vpbroadcastd %[word], %[left]\n\t"
      "vpmaddwd %[right0], %[left], %[product]\n\t"
      "vpmaddwd %[right1], %[left], %[left]\n\t"
      "vpaddd %[product], %[sum0], %[sum0]\n\t"
      "vpaddd %[left], %[sum1], %[sum1]"
      : [sum0] "+v"(sums[0].raw), [sum1] "+v"(sums[1].raw), [left] "=&v"(left.raw),
        [product] "=&v"(product.raw)
      : [word] "m"(word), [right0] "v"(right[0].raw), [right1] "v"(right[1].raw));
#endif
}

#if HWY_TARGET <= HWY_AVX3
// For a layer's last 16 outputs.
HWY_INLINE void add_products(const int32_t& word, const IntVec (&right)[1], IntVec (&sums)[1]) {
#if HWY_TARGET <= HWY_AVX3_DL
  asm("vpdpwssd %[word]%{1to16%}, %[right], %[sum]"
      : [sum] "+v"(sums[0].raw)
      : [word] "m"(word), [right] "v"(right[0].raw));
#else
  IntVec left;
  asm("vpbroadcastd %[word], %[left]\n\t"
      "vpmaddwd %[right], %[left], %[left]\n\t"
      "vpaddd %[left], %[sum], %[sum]"
      : [sum] "+v"(sums[0].raw), [left] "=&v"(left.raw)
      : [word] "m"(word), [right] "v"(right[0].raw));
#endif
}
#endif
#endif

constexpr size_t kPanelsAhead = kLanes < kBlock ? 1 : 2;
constexpr size_t kWholeRow = size_t{1} << 30;

// The next panels of weights may come from main memory. So all the blocks of rows share the work of
// fetching them, at an even pace.
struct Lookahead {
  const char* next;
  size_t step;
};

// A Product is the left matrix, the weights, and the destination of one multiplication:
//   Word                           float, or int32_t for a pair of int16
//   depth                          words in a row
//   weights                        panels, [columns / kBlock, depth, kBlock]
//   kIsCached                      whether those are sure to be near at hand
//   kAdjacent                      how many of a row's words lie side by side: kBlock or kWholeRow
//   words(row, first)              such a stretch of a row, which starts at `first`
//   row_stride()                   from those to the next row's
//   kNextLeft                      if it has one: from those to the next multiplication's
//   sink(row, column)              whose accept(sum, r) takes a vector of results for row + r
// Each sum is taken in order of depth whatever block it falls in, so rows do not affect each other.
template <size_t kRows, size_t kVectors, typename Product>
HWY_INLINE void multiply_block(const Product& product, size_t row, size_t column,
                               Lookahead& lookahead) {
  using Word = typename Product::Word;
  const hn::Rebind<Word, FloatTag> tag;
  const size_t depth = product.depth;
  const size_t panel_stride = depth * kBlock;
  const Word* weights = product.weights + blocked(column, panel_stride);
  const size_t next_vector = blocked(kLanes, panel_stride);

  hn::Vec<decltype(tag)> sums[kRows][kVectors];
  KEIMA_UNROLL
  for (size_t r = 0; r < kRows; ++r) {
    KEIMA_UNROLL
    for (size_t v = 0; v < kVectors; ++v) sums[r][v] = hn::Zero(tag);
  }

  size_t first = 0;
  do {
    const Word* word = product.words(row, first);
    const Word* end = word + HWY_MIN(Product::kAdjacent, depth - first);
    if constexpr (requires { Product::kNextLeft; }) {
      // Once will do, and the first columns are busy enough with this left matrix.
      if (column == 2 * kLanes) {
        KEIMA_UNROLL
        for (size_t r = 0; r < kRows; ++r)
          hwy::Prefetch(word + r * product.row_stride() + Product::kNextLeft);
      }
    }
    do {
      hn::Vec<decltype(tag)> right[kVectors];
      KEIMA_UNROLL
      for (size_t v = 0; v < kVectors; ++v) right[v] = hn::Load(tag, weights + v * next_vector);
      KEIMA_UNROLL
      for (size_t r = 0; r < kRows; ++r)
        add_products(word[r * product.row_stride()], right, sums[r]);
      if constexpr (!Product::kIsCached) {
        hwy::Prefetch(lookahead.next);
        if constexpr (kVectors * kLanes > kBlock)
          hwy::Prefetch(lookahead.next + next_vector * sizeof(Word));
        lookahead.next += lookahead.step;
      }
      weights += kBlock;
    } while (++word != end);
  } while ((first += Product::kAdjacent) < depth);

  // GCC would otherwise copy each sum at every step of the loop.
  hn::Vec<decltype(tag)> finished[kRows][kVectors];
  KEIMA_UNROLL
  for (size_t i = 0; i < kRows * kVectors; ++i)
    finished[i / kVectors][i % kVectors] = opaque(sums[i / kVectors][i % kVectors]);
  KEIMA_UNROLL
  for (size_t v = 0; v < kVectors; ++v) {
    const auto sink = product.sink(row, column + v * kLanes);
    KEIMA_UNROLL
    for (size_t r = 0; r < kRows; ++r) sink.accept(finished[r][v], r);
  }
}

// The height of block that takes what a taller one leaves. SSE2 is not worth the build time.
constexpr size_t next_height(size_t rows) {
  if (HWY_ARCH_X86 && kLanes < 8) return 1;
  if (rows > 6) return 6;
  return rows > 4 ? 4 : rows - 1;
}

template <size_t kRows, size_t kVectors, typename Product>
HWY_INLINE void multiply_rows(const Product& product, size_t row, size_t end, size_t column,
                              Lookahead lookahead) {
  for (; row + kRows <= end; row += kRows)
    multiply_block<kRows, kVectors>(product, row, column, lookahead);
  if constexpr (kRows > 1) {
    // The rest are for narrow layers or fp32, which are not worth the build time either.
    constexpr bool kIsTuned = kVectors > 1 && std::is_integral_v<typename Product::Word>;
    constexpr size_t kNext = kIsTuned ? next_height(kRows) : (kRows > 3 ? 3 : 1);
    if (row < end) multiply_rows<kNext, kVectors>(product, row, end, column, lookahead);
  }
}

// Multiplies the rows from `row` up to `end`.
template <typename Product>
HWY_INLINE void multiply(const Product& product, size_t row, size_t end, size_t columns) {
  size_t column = 0;
  const size_t step = divide_up(kBlock * sizeof(float), HWY_MAX((end - row) / kRegisterRows, 1));
  const auto lookahead = [&] {
    const auto* panels = product.weights + (column + kPanelsAhead * kBlock) * product.depth;
    return Lookahead{reinterpret_cast<const char*>(panels), step};
  };
  for (; column + 2 * kLanes <= columns; column += 2 * kLanes) {
    multiply_rows<kRegisterRows, 2>(product, row, end, column, lookahead());
  }
  if constexpr (kLanes == kBlock) {
    if (column < columns) multiply_rows<kRegisterRows, 1>(product, row, end, column, lookahead());
  }
}

// The inner loop with nothing to wait for: its operands never leave the registers or one cache
// line. Gives how many multiply-adds it has done.
template <typename Word>
HWY_NOINLINE double multiply_flat_out(size_t steps) {
  const hn::Rebind<Word, FloatTag> tag;
  HWY_ALIGN Word words[kBlock];
  for (size_t i = 0; i < kBlock; ++i) words[i] = static_cast<Word>((steps + i) % 3);
  hn::Vec<decltype(tag)> sums[kRegisterRows][2];
  KEIMA_UNROLL
  for (size_t i = 0; i < 2 * kRegisterRows; ++i) sums[i / 2][i % 2] = hn::Zero(tag);
  for (size_t step = 0; step < steps; ++step) {
    asm volatile("" : : "r"(words) : "memory");  // So that no product is the same as the last.
    const hn::Vec<decltype(tag)> right[] = {hn::Load(tag, words), hn::Set(tag, words[kBlock - 1])};
    KEIMA_UNROLL
    for (size_t r = 0; r < kRegisterRows; ++r) add_products(words[r], right, sums[r]);
  }
  auto total = hn::Zero(tag);
  KEIMA_UNROLL
  for (size_t i = 0; i < 2 * kRegisterRows; ++i) total = hn::Xor(total, opaque(sums[i / 2][i % 2]));
  hn::Store(total, tag, words);
  asm volatile("" : : "r"(words) : "memory");
  return static_cast<double>(steps * kRegisterRows * 2 * kLanes *
                             (std::is_integral_v<Word> ? 2 : 1));
}

inline double peak(Precision precision, size_t steps) {
  return precision == Precision::int16 ? multiply_flat_out<int32_t>(steps)
                                       : multiply_flat_out<float>(steps);
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
