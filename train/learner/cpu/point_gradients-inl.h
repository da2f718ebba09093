// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_POINT_GRADIENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_POINT_GRADIENTS_INL_H
#undef KEIMA_CPU_POINT_GRADIENTS_INL_H
#else
#define KEIMA_CPU_POINT_GRADIENTS_INL_H
#endif

#include <hwy/highway.h>

#include "net/backend/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// Sums of this many vectors of channels stay in registers. A wider layer takes several sweeps.
template <size_t kVectors, bool kMasks, bool kMultiplies>
HWY_INLINE void sum_strip(const KernelArgs& args, size_t board, size_t channel, const float* mask,
                          const float* factors, float* sums, float* products) {
  const size_t channels = args.inputs;
  const float* input = args.input;
  float* output = args.output;
  Vec sum[kVectors];
  Vec product[kVectors];
  KEIMA_UNROLL
  for (size_t v = 0; v < kVectors; ++v) sum[v] = product[v] = splat(0);
  const size_t end = (board + 1) * args.points * channels;
  for (size_t i = board * args.points * channels + channel; i < end; i += channels) {
    KEIMA_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
      const size_t at = i + v * kLanes;
      Vec value = load(input + at);
      if constexpr (kMasks) value = hn::IfThenElseZero(load(mask + at) > splat(0), value);
      sum[v] += value;
      if constexpr (kMultiplies) product[v] = hn::MulAdd(value, load(factors + at), product[v]);
      if constexpr (kMasks) store(value, output + at);
    }
  }
  KEIMA_UNROLL
  for (size_t v = 0; v < kVectors; ++v) {
    store(sum[v], sums + board * channels + channel + v * kLanes);
    if constexpr (kMultiplies)
      store(product[v], products + board * channels + channel + v * kLanes);
  }
}

template <bool kMasks, bool kMultiplies>
void sum_boards_as(const KernelArgs& args, const float* mask, const float* factors, float* sums,
                   float* products) {
  constexpr size_t kWide = HWY_MIN(2 * kBlockVectors, 4);
  for (size_t board = 0; board < args.rows; ++board) {
    size_t channel = 0;
    for (; channel + kWide * kLanes <= args.inputs; channel += kWide * kLanes)
      sum_strip<kWide, kMasks, kMultiplies>(args, board, channel, mask, factors, sums, products);
    if (channel < args.inputs) {
      sum_strip<kBlockVectors, kMasks, kMultiplies>(args, board, channel, mask, factors, sums,
                                                    products);
    }
  }
}

inline void sum_boards(const KernelArgs& args, const float* mask, const float* factors, float* sums,
                       float* products) {
  const auto plain = factors != nullptr ? sum_boards_as<false, true> : sum_boards_as<false, false>;
  const auto masked = factors != nullptr ? sum_boards_as<true, true> : sum_boards_as<true, false>;
  (mask != nullptr ? masked : plain)(args, mask, factors, sums, products);
}

inline void back_normalise(const KernelArgs& args, const float* forward, const float* slopes) {
  const size_t channels = args.inputs;
  const float* input = args.input;
  const float* residual = args.residual;
  float* output = args.output;
  const size_t end = args.rows * args.points * channels;
  for (size_t start = 0; start < end; start += channels) {
    for (size_t c = 0; c < channels; c += kLanes) {
      const size_t i = start + c;
      Vec sum = hn::MulAdd(load(forward + i), load(slopes + channels + c),
                           load(slopes + 2 * channels + c));
      if (residual != nullptr) sum += load(residual + i);
      store(hn::MulAdd(load(input + i), load(slopes + c), sum), output + i);
    }
  }
}

// Points that tie for the maximum share its gradient.
inline void back_pool(const KernelArgs& args, const float* forward, size_t channels) {
  const size_t stride = args.outputs;
  const float* residual = args.residual;
  float* output = args.output;
  for (size_t board = 0; board < args.rows; ++board) {
    const float* gradient = args.input + board * args.inputs;
    const size_t end = (board + 1) * args.points * stride;
    for (size_t channel = 0; channel < stride; channel += kLanes) {
      const size_t first = board * args.points * stride + channel;
      Vec largest = load(forward + first);
      for (size_t i = first; i < end; i += stride) largest = hn::Max(largest, load(forward + i));
      IntVec ties = hn::Zero(kInts);
      for (size_t i = first; i < end; i += stride)
        ties -= hn::BitCast(kInts, hn::VecFromMask(kFloats, load(forward + i) == largest));
      const size_t count = channels - HWY_MIN(channel, channels);
      const Vec of_mean =
          hn::LoadN(kFloats, gradient + channel, count) / splat(static_cast<float>(args.points));
      const Vec of_largest =
          hn::LoadN(kFloats, gradient + channels + channel, count) / hn::ConvertTo(kFloats, ties);
      for (size_t i = first; i < end; i += stride) {
        const Vec sum = of_mean + hn::IfThenElseZero(load(forward + i) == largest, of_largest);
        store(residual == nullptr ? sum : sum + load(residual + i), output + i);
      }
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
