// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_ATTENTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_ATTENTION_INL_H
#undef KEIMA_CPU_ATTENTION_INL_H
#else
#define KEIMA_CPU_ATTENTION_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

#include "net/backend/cpu/activations-inl.h"
#include "net/backend/cpu/matmul-inl.h"
#include "net/backend/cpu/quantise_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// A product of two plain matrices, which leaves the left one's scales to the reader of the results.
// See multiply_block.
template <typename WordType>
struct PlainProduct {
  using Word = WordType;
  static constexpr bool kIsCached = true;
  static constexpr size_t kAdjacent = kWholeRow;

  struct Sink {
    Vec scales;
    float* results;
    size_t columns;

    HWY_INLINE void accept(Vec sum, size_t r) const { store(sum, results + r * columns); }
    HWY_INLINE void accept(IntVec sum, size_t r) const {
      accept(hn::ConvertTo(kFloats, sum) * scales, r);
    }
  };

  const Word* left;
  const Word* weights;
  const float* scales;
  size_t depth;
  float* results;
  size_t columns;

  HWY_INLINE size_t row_stride() const { return depth; }
  HWY_INLINE const Word* words(size_t row, size_t first) const {
    return left + row * depth + first;
  }
  HWY_INLINE Sink sink(size_t row, size_t column) const {
    return {load(scales + column), results + row * columns + column, columns};
  }
};

template <typename Word>
HWY_NOINLINE void multiply_plain(PlainProduct<Word> product, size_t rows) {
  multiply(product, 0, rows, product.columns);
}

// In int16, a query's largest weight is 2 to this power, and the magnitudes of a channel's values
// add up to at most kValueSum. Their product bounds every sum.
constexpr int kWeightBits = 13;
constexpr float kValueSum = 260'000;
static_assert((1 << kWeightBits) * (kValueSum + kLongestSide * kLongestSide) < 0x1p31);

constexpr size_t kPlacesMultiple = HWY_MAX(kBlock, 2 * kLanes);

// Attention on one board, a head at a time. The keys, and then the values, are a product's weights.
template <typename Word>
class Attention {
 public:
  Attention(const KernelArgs& args, const AttentionShape& shape, AttentionScratch& scratch)
      : args_(args),
        shape_(shape),
        scratch_(scratch),
        places_(divide_up(args.points, kPlacesMultiple) * kPlacesMultiple),
        key_size_(padded(shape.key_width)),
        value_size_(padded(shape.value_width)) {}

  void run(size_t board) {
    const size_t start = board * args_.points;
    const size_t key_stride = padded(shape_.key_heads * shape_.key_width);
    const size_t value_stride = padded(shape_.key_heads * shape_.value_width);
    const int sharers = shape_.heads / shape_.key_heads;
    for (int head = 0; head < shape_.heads; ++head) {
      if (head % sharers == 0) {
        pack_keys(args_.keys + start * key_stride + head / sharers * shape_.key_width, key_stride);
        pack_values(args_.values + start * value_stride + head / sharers * shape_.value_width,
                    value_stride);
      }
      for (size_t first = 0; first < args_.points; first += kQueriesAtOnce)
        answer(head, start + first, HWY_MIN(kQueriesAtOnce, args_.points - first));
    }
    for (size_t point = start; point < start + args_.points; ++point) {
      std::fill(args_.output + point * args_.outputs + shape_.heads * shape_.value_width,
                args_.output + (point + 1) * args_.outputs, 0.0F);
    }
  }

 private:
  static constexpr bool kQuantises = std::is_integral_v<Word>;
  static constexpr size_t kPerWord = kQuantises ? 2 : 1;

  static Word* words_of(Matrices& matrix) {
    if constexpr (kQuantises) {
      return matrix.pairs.data();
    } else {
      return matrix.values.data();
    }
  }

  // One head's channels of some points. If they are not whole blocks, this is a padded copy.
  Rows cut(const float* from, size_t stride, size_t count, size_t width) {
    const size_t size = padded(width);
    if (size == width) return {from, count, size, stride};
    float* to = scratch_.slice.values.data();
    for (size_t row = 0; row < count; ++row)
      std::fill(std::copy_n(from + row * stride, width, to + row * size), to + (row + 1) * size,
                0.0F);
    return {to, count, size, size};
  }

  // The rows as words, one after another.
  const Word* as_words(const Rows& rows, float* scales) {
    Word* words = words_of(scratch_.slice);
    if constexpr (kQuantises) {
      quantise_rows(rows, words, scales);
    } else if (rows.values != words) {
      for (size_t row = 0; row < rows.count; ++row)
        std::copy_n(rows[row], rows.size, words + row * rows.size);
    }
    return words;
  }

  void pack_keys(const float* keys, size_t stride) {
    const size_t points = args_.points;
    const size_t depth = key_size_ / kPerWord;
    const Word* from =
        as_words(cut(keys, stride, points, shape_.key_width), scratch_.keys.scales.data());
    Word* panels = words_of(scratch_.keys);
    for (size_t point = 0; point < points; ++point) {
      Word* column = panels + blocked(point, depth * kBlock);
      for (size_t i = 0; i < depth; i += kBlock / 2) {
        KEIMA_UNROLL
        for (size_t j = 0; j < kBlock / 2; ++j)
          column[(i + j) * kBlock] = from[point * depth + i + j];
      }
    }
  }

  // For int16, point i pairs with point i + places / 2.
  void pack_values(const float* values, size_t stride) {
    const Rows rows = cut(values, stride, args_.points, shape_.value_width);
    const size_t depth = places_ / kPerWord;
    for (size_t channel = 0; channel < rows.size; channel += kLanes) {
      const auto at = [&](size_t point) HWY_ATTR {
        return point < rows.count ? load(rows[point] + channel) : splat(0);
      };
      Word* panel = words_of(scratch_.values) + blocked(channel, depth * kBlock);
      if constexpr (kQuantises) {
        Vec sum = splat(kLeastLength);
        Vec largest = splat(0);
        for (size_t i = 0; i < depth; ++i) {
          sum += hn::Abs(at(i)) + hn::Abs(at(i + depth));
          largest = hn::Max(largest, hn::Max(hn::Abs(at(i)), hn::Abs(at(i + depth))));
        }
        const Vec scale = hn::Max(largest / splat(kActivationLength), sum / splat(kValueSum));
        store(scale, &scratch_.values.scales[channel]);
        const Vec factor = splat(1) / scale;
        for (size_t i = 0; i < depth; ++i)
          hn::Store(quantise_pair(kFloats, at(i), at(i + depth), factor), kInts,
                    panel + i * kBlock);
      } else {
        for (size_t i = 0; i < depth; ++i) store(at(i), panel + i * kBlock);
      }
    }
  }

  static HWY_INLINE float largest_of(const float* row, size_t size) {
    Vec low = load(row);
    Vec high = low;
    for (size_t i = 0; i < size; i += kBlock) {
      KEIMA_UNROLL
      for (size_t v = 0; v < kBlockVectors; ++v) {
        Vec& largest = v % 2 == 0 ? low : high;
        largest = hn::Max(largest, load(row + i + v * kLanes));
      }
    }
    return hn::ReduceMax(kFloats, hn::Max(low, high));
  }

  // These two turn scores into the weights 2^((score - top) · slope), and give their sum.
  static HWY_INLINE float weigh_exactly(float* scores, size_t places, Vec top, Vec slope) {
    const Vec floor = splat(-100) / slope;
    Vec total = splat(0);
    for (size_t i = 0; i < places; i += kLanes) {
      const Vec weight =
          power_of_two(hn::Max(floor, load(scores + i) - top), slope, kFinePower).value();
      store(weight, scores + i);
      total += weight;
    }
    return hn::ReduceSum(kFloats, total);
  }

  // Here they are multiplied by 2^kWeightBits, and rounded.
  static HWY_INLINE float weigh_in_pairs(const float* scores, size_t places, float top, float slope,
                                         int32_t* pairs) {
    const auto quantised = [&, floor = splat(-100 / slope)](const float* from) HWY_ATTR {
      const Power power = power_of_two<kWeightBits>(hn::Max(floor, load(from) - splat(top)),
                                                    splat(slope), kRoughPower);
      return hn::MulAdd(power.fraction, power.whole, splat(kRounder));
    };
    const hn::Repartition<int16_t, IntTag> halves;
    IntVec total = hn::Zero(kInts);
    for (size_t i = 0; i < places / 2; i += kLanes) {
      const IntVec pair =
          pair_up(kFloats, quantised(scores + i), quantised(scores + places / 2 + i));
      hn::Store(pair, kInts, pairs + i);
      total += hn::WidenMulPairwiseAdd(kInts, hn::BitCast(halves, pair), hn::Set(halves, 1));
    }
    return static_cast<float>(hn::ReduceSum(kInts, total));
  }

  // Turns each query's scores into weights, and its scale into the sum of those.
  HWY_NOINLINE void weigh(size_t queries) {
    const size_t places = places_;
    const float scale =
        std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(shape_.key_width));
    float* scores = scratch_.scores.values.data();
    float* scales = scratch_.scores.scales.data();
    float largest[kQueriesAtOnce];
    for (size_t query = 0; query < queries; ++query)
      std::fill(scores + query * places + args_.points, scores + (query + 1) * places,
                -std::numeric_limits<float>::infinity());
    for (size_t query = 0; query < queries; ++query)
      largest[query] = largest_of(scores + query * places, places);
    for (size_t query = 0; query < queries; ++query) {
      float* row = scores + query * places;
      scales[query] = kQuantises
                          ? weigh_in_pairs(row, places, largest[query], scale * scales[query],
                                           &scratch_.scores.pairs[query * places / 2])
                          : weigh_exactly(row, places, splat(largest[query]), splat(scale));
    }
  }

  void answer(size_t head, size_t first, size_t count) {
    Matrices& scores = scratch_.scores;
    const Rows queries = cut(args_.input + first * args_.inputs + head * shape_.key_width,
                             args_.inputs, count, shape_.key_width);
    multiply_plain<Word>(
        {as_words(queries, scores.scales.data()), words_of(scratch_.keys),
         scratch_.keys.scales.data(), key_size_ / kPerWord, scores.values.data(), places_},
        count);
    weigh(count);
    float* mixed = scratch_.slice.values.data();
    multiply_plain<Word>({words_of(scores), words_of(scratch_.values),
                          scratch_.values.scales.data(), places_ / kPerWord, mixed, value_size_},
                         count);
    const size_t width = shape_.value_width;
    float* output = args_.output + first * args_.outputs + head * width;
    for (size_t query = 0; query < count; ++query, output += args_.outputs, mixed += value_size_) {
      const Vec share = splat(1 / scores.scales[query]);
      for (size_t i = 0; i < width; i += kLanes)
        store_some(load(mixed + i) * share, output + i, width - i);
    }
  }

  const KernelArgs& args_;
  AttentionShape shape_;
  AttentionScratch& scratch_;
  size_t places_;  // The points, padded, as are the next two.
  size_t key_size_;
  size_t value_size_;
};

inline void attend(const KernelArgs& args, const AttentionShape& shape, Precision precision,
                   AttentionScratch& scratch) {
  for (size_t board = 0; board < args.rows; ++board) {
    if (precision == Precision::int16) {
      Attention<int32_t>(args, shape, scratch).run(board);
    } else {
      Attention<float>(args, shape, scratch).run(board);
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
