// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_VECTORS_INL_H
#undef KEIMA_CPU_VECTORS_INL_H
#else
#define KEIMA_CPU_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <limits>

#include "net/backend/cpu/kernels.h"

// An array of vectors stays in registers only if every loop over it is unrolled.
#define KEIMA_UNROLL HWY_UNROLL(49)

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, kBlock>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Vec = hn::Vec<FloatTag>;
using IntVec = hn::Vec<IntTag>;

constexpr FloatTag kFloats;
constexpr IntTag kInts;
constexpr size_t kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Vec splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vec load(const float* from) { return hn::Load(kFloats, from); }
HWY_INLINE IntVec load(const int32_t* from) { return hn::Load(kInts, from); }
HWY_INLINE void store(IntVec value, int32_t* to) { hn::Store(value, kInts, to); }
HWY_INLINE void store(Vec value, float* to) { hn::Store(value, kFloats, to); }
// Up to `count` lanes, at any alignment. A masked store is slow on some processors.
HWY_INLINE void store_some(Vec value, float* to, size_t count) {
  count >= kLanes ? hn::StoreU(value, kFloats, to) : hn::StoreN(value, kFloats, to, count);
}

// The same value, which GCC must have ready at this point, and whose origin it forgets.
template <typename Vector>
HWY_INLINE Vector opaque(Vector value) {
#if HWY_COMPILER_GCC_ACTUAL && HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2
  asm volatile("" : "+v"(value.raw));
#endif
  return value;
}

// Adding this rounds a small float to an integer, and leaves it in the low bits.
constexpr float kRounder = 0x1.8p23F;

constexpr size_t kBlockVectors = kBlock / kLanes;

// Where a channel is, in an array whose blocks of channels are `block_stride` apart.
constexpr size_t blocked(size_t channel, size_t block_stride) {
  return channel / kBlock * block_stride + channel % kBlock;
}

// Finishes and stores the outputs of a step. It holds copies, since the compiler must assume that
// a vector store changes anything that it reaches through a reference.
class Epilogue {
 public:
  HWY_INLINE explicit Epilogue(const KernelArgs& args)
      : floor_(splat(
            args.activation == Activation::relu ? 0 : -std::numeric_limits<float>::infinity())),
        channels_(args.outputs),
        bias_(args.bias),
        broadcast_(args.broadcast),
        residual_(args.residual),
        output_(args.output) {}

  // What every point of a row has added to it.
  HWY_INLINE Vec offset(size_t row, size_t channel) const {
    const Vec bias = load(bias_ + channel);
    return broadcast_ == nullptr ? bias : bias + load(broadcast_ + row * channels_ + channel);
  }

  // `value` includes the offset, and `point` counts from the start of the group.
  HWY_INLINE void finish(Vec value, size_t point, size_t channel) const {
    finish(value, point * channels_ + channel);
  }
  HWY_INLINE void finish(Vec value, size_t index) const {
    if (residual_ != nullptr) value += load(residual_ + index);
    store(hn::Max(floor_, value), output_ + index);
  }

  // The same for up to kCount values that are `stride` apart.
  template <size_t kCount>
  HWY_INLINE void finish_line(Vec (&values)[kCount], size_t count, size_t index,
                              size_t stride) const {
    float* output = output_ + index;
    if (residual_ != nullptr) {
      const float* residual = residual_ + index;
      KEIMA_UNROLL
      for (size_t i = 0; i < kCount; ++i) {
        if (i > 0 && i >= count) break;
        store(hn::Max(floor_, values[i] + load(residual + i * stride)), output + i * stride);
      }
    } else {
      KEIMA_UNROLL
      for (size_t i = 0; i < kCount; ++i) {
        if (i > 0 && i >= count) break;
        store(hn::Max(floor_, values[i]), output + i * stride);
      }
    }
  }

 private:
  Vec floor_;
  size_t channels_;
  const float* bias_;
  const float* broadcast_;
  const float* residual_;
  float* output_;
};

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
