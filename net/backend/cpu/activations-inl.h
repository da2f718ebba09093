// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_ACTIVATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_ACTIVATIONS_INL_H
#undef KEIMA_CPU_ACTIVATIONS_INL_H
#else
#define KEIMA_CPU_ACTIVATIONS_INL_H
#endif

#include <hwy/highway.h>

#include <numbers>

#include "net/backend/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// Minimax fits of 2^x from -1/2 to 1/2, with relative errors of 8e-5 and 8e-8.
constexpr float kRoughPower[] = {0.0551716704F, 0.242611143F, 0.693260987F, 0.999928072F};
constexpr float kFinePower[] = {0.00132764721F, 0.00967554166F, 0.0555071328F,
                                0.240221197F,   0.693146967F,   1.00000007F};

// A power of two, as two factors.
struct Power {
  Vec whole;
  Vec fraction;

  HWY_INLINE Vec value() const { return whole * fraction; }
};

// 2^(x · slope + kOffset). The exponent must be from -125 to 125.
template <int kOffset = 0, size_t kTerms>
HWY_INLINE Power power_of_two(Vec x, Vec slope, const float (&fit)[kTerms]) {
  constexpr int kExponentBias = 127;
  const Vec shift = splat(kRounder + kExponentBias + kOffset);
  const Vec whole = hn::MulAdd(x, slope, shift);
  const Vec rest = hn::MulAdd(x, slope, shift - whole);
  Vec fraction = splat(fit[0]);
  KEIMA_UNROLL
  for (size_t term = 1; term < kTerms; ++term)
    fraction = hn::MulAdd(fraction, rest, splat(fit[term]));
  return {hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(kInts, whole))), fraction};
}

// e^(x · sign), with x brought within bounds.
HWY_INLINE Power exponential(Vec x, float sign, float lowest, float highest) {
  const Vec bounded = hn::Min(splat(highest), hn::Max(splat(lowest), x));
  return power_of_two(bounded, splat(sign * std::numbers::log2e_v<float>), kFinePower);
}

HWY_INLINE Vec silu(Vec x) {
  const Power e = exponential(x, -1, -80, 80);
  return x / hn::MulAdd(e.whole, e.fraction, splat(1));
}

// tanh(log(1 + e)) is n / (n + 2), with n = e(e + 2). It has reached 1 long before n overflows.
HWY_INLINE Vec mish(Vec x) {
  const Vec e = exponential(x, 1, -80, 20).value();
  const Vec n = e * (e + splat(2));
  return x * (n / (n + splat(2)));
}

template <Activation kActivation>
HWY_INLINE void activate_as(float* values, const float* multiplier, size_t count) {
  for (size_t i = 0; i < count; i += kLanes) {
    Vec value = load(values + i);
    if constexpr (kActivation == Activation::mish) value = mish(value);
    if constexpr (kActivation == Activation::silu) value = silu(value);
    store(multiplier == nullptr ? value : value * load(multiplier + i), values + i);
  }
}

// Does what an Epilogue leaves undone, to the outputs of the points from `first` up to `end`.
HWY_NOINLINE inline void activate(const KernelArgs& args, size_t first, size_t end) {
  float* values = args.output + first * args.outputs;
  const float* multiplier =
      args.multiplier == nullptr ? nullptr : args.multiplier + first * args.outputs;
  const size_t count = (end - first) * args.outputs;
  if (args.activation == Activation::mish) {
    activate_as<Activation::mish>(values, multiplier, count);
  } else if (args.activation == Activation::silu) {
    activate_as<Activation::silu>(values, multiplier, count);
  } else if (multiplier != nullptr) {
    activate_as<Activation::none>(values, multiplier, count);
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
