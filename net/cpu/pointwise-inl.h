// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_POINTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_POINTWISE_INL_H
#undef KEIMA_CPU_POINTWISE_INL_H
#else
#define KEIMA_CPU_POINTWISE_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "net/cpu/matmul-inl.h"
#include "net/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

inline void unpack_planes(const Pass& pass, const uint32_t* planes) {
  const hn::RebindToUnsigned<FloatTag> words;
  const size_t points = pass.rows * pass.points;
  const size_t channels = pass.outputs;
  for (size_t channel = 0; channel < channels; channel += kLanes) {
    const auto bits = hn::Shl(hn::Set(words, 1), hn::Iota(words, channel));
    float* output = pass.output + channel;
    for (size_t point = 0; point < points; ++point) {
      const auto is_set = hn::RebindMask(kFloats, hn::TestBit(hn::Set(words, planes[point]), bits));
      store(hn::IfThenElseZero(is_set, splat(1)), output + point * channels);
    }
  }
}

inline void pool(const Pass& pass, size_t channels) {
  const Vec share = splat(1 / static_cast<float>(pass.points));
  for (size_t row = 0; row < pass.rows; ++row) {
    const float* input = pass.input + row * pass.points * pass.inputs;
    float* output = pass.output + row * pass.outputs;
    for (size_t channel = 0; channel < channels; channel += kLanes) {
      Vec sum = load(input + channel);
      Vec largest = sum;
      for (size_t point = 1; point < pass.points; ++point) {
        const Vec value = load(input + point * pass.inputs + channel);
        sum += value;
        largest = hn::Max(largest, value);
      }
      hn::StoreN(sum * share, kFloats, output + channel, channels - channel);
      hn::StoreN(largest, kFloats, output + channels + channel, channels - channel);
    }
    std::fill(output + 2 * channels, output + pass.outputs, 0.0F);
  }
}

// Each row of the left matrix is a point. See multiply_block.
struct DenseProduct {
  using Word = float;

  struct Sink {
    const Epilogue& epilogue;
    Vec offset;
    size_t point;
    size_t channel;

    HWY_INLINE void accept(Vec sum, size_t r) const {
      epilogue.finish(sum + offset, point + r, channel);
    }
  };

  Epilogue epilogue;
  const float* input;
  const float* weights;
  size_t depth;
  size_t board = 0;

  HWY_INLINE size_t row_stride() const { return depth; }
  HWY_INLINE const float* words(size_t point, size_t first) const {
    return input + point * depth + first;
  }
  HWY_INLINE Sink sink(size_t point, size_t channel) const {
    return {epilogue, epilogue.offset(board, channel), point, channel};
  }
};

inline void dense(const Pass& pass, const float* matrix) {
  DenseProduct product = {Epilogue(pass), pass.input, matrix, pass.inputs};
  // Only a broadcast tells the boards apart.
  const size_t end = pass.rows * pass.points;
  const size_t run = pass.broadcast == nullptr ? end : pass.points;
  for (size_t point = 0; point < end; point += run, ++product.board) {
    multiply(product, point, point + run, pass.outputs);
  }
}

inline void scale(const Pass& pass, const float* factors) {
  const Epilogue epilogue(pass);
  for (size_t row = 0; row < pass.rows; ++row) {
    for (size_t channel = 0; channel < pass.outputs; channel += kLanes) {
      const Vec factor = load(factors + channel);
      const Vec offset = epilogue.offset(row, channel);
      for (size_t point = row * pass.points; point < (row + 1) * pass.points; ++point) {
        const Vec value = load(pass.input + point * pass.inputs + channel);
        epilogue.finish(hn::MulAdd(value, factor, offset), point, channel);
      }
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
