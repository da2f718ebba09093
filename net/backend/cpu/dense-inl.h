// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_DENSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_DENSE_INL_H
#undef KEIMA_CPU_DENSE_INL_H
#else
#define KEIMA_CPU_DENSE_INL_H
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "net/backend/cpu/activations-inl.h"
#include "net/backend/cpu/matmul-inl.h"
#include "net/backend/cpu/quantise_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// Each row of the left matrix is a point. See multiply_block.
template <typename WordType>
struct DenseProduct {
  using Word = WordType;
  static constexpr bool kIsCached = false;
  static constexpr size_t kAdjacent = kWholeRow;

  struct Sink {
    Vec offset;
    Vec weight_scales;
    const Epilogue& epilogue;
    const float* point_scales;
    size_t point;
    size_t channel;

    HWY_INLINE void accept(Vec sum, size_t r) const {
      epilogue.finish(sum + offset, point + r, channel);
    }
    HWY_INLINE void accept(IntVec sum, size_t r) const {
      const Vec scales = weight_scales * splat(point_scales[point + r]);
      epilogue.finish(hn::MulAdd(hn::ConvertTo(kFloats, sum), scales, offset), point + r, channel);
    }
  };

  Epilogue epilogue;
  const Word* input;
  const Word* weights;
  size_t depth;
  size_t board;
  const float* point_scales = nullptr;
  const float* weight_scales = nullptr;

  HWY_INLINE size_t row_stride() const { return depth; }
  HWY_INLINE const Word* words(size_t point, size_t first) const {
    return input + point * depth + first;
  }
  HWY_INLINE Sink sink(size_t point, size_t channel) const {
    Vec scales = splat(1);
    if constexpr (std::is_integral_v<Word>) scales = load(weight_scales + channel);
    return {epilogue.offset(board, channel), scales, epilogue, point_scales, point, channel};
  }
};

template <typename Word>
HWY_NOINLINE void multiply_points(const DenseProduct<Word>& given, size_t first, size_t end,
                                  size_t outputs) {
  const DenseProduct<Word> product = given;
  multiply(product, first, end, outputs);
}

// For a layer with one output, such as a policy: the blocks above would work out 15 zeros beside
// it.
HWY_NOINLINE inline void project(const KernelArgs& args, const float* weights) {
  const Epilogue epilogue(args);
  const size_t inputs = args.inputs;
  for (size_t board = 0; board < args.rows; ++board) {
    const Vec offset = epilogue.offset(board, 0);
    const size_t end = (board + 1) * args.points;
    for (size_t point = board * args.points; point < end; ++point) {
      const float* input = args.input + point * inputs;
      Vec sum = load(input) * load(weights);
      for (size_t i = kLanes; i < inputs; i += kLanes)
        sum = hn::MulAdd(load(input + i), load(weights + i), sum);
      sum = hn::IfThenElseZero(hn::FirstN(kFloats, 1), hn::SumOfLanes(kFloats, sum));
      epilogue.finish(sum + offset, point, 0);
      for (size_t i = kLanes; i < kBlock; i += kLanes) epilogue.finish(splat(0), point, i);
    }
  }
  activate(args, 0, args.rows * args.points);
}

inline void dense(const KernelArgs& args, const Matrices& matrix, bool is_quantised,
                  QuantisedPoints& quantised) {
  // Only a broadcast tells the boards apart.
  const size_t run = args.broadcast == nullptr ? args.rows * args.points : args.points;
  for (size_t board = 0; board * run < args.rows * args.points; ++board) {
    for (size_t first = board * run; first < (board + 1) * run; first += kStripPoints) {
      const size_t end = HWY_MIN(first + kStripPoints, (board + 1) * run);
      if (matrix.precision == Precision::int16) {
        if (!is_quantised) {
          quantise_rows({args.input + first * args.inputs, end - first, args.inputs, args.inputs},
                        &quantised.pairs[first * args.inputs / 2], &quantised.scales[first]);
        }
        multiply_points<int32_t>(
            {Epilogue(args), quantised.pairs.data(), matrix.pairs.data(), args.inputs / 2, board,
             quantised.scales.data(), matrix.scales.data()},
            first, end, args.outputs);
      } else {
        multiply_points<float>(
            {Epilogue(args), args.input, matrix.values.data(), args.inputs, board}, first, end,
            args.outputs);
      }
      activate(args, first, end);
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
