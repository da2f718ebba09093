// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_WINOGRAD_TRANSFORMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_WINOGRAD_TRANSFORMS_INL_H
#undef KEIMA_CPU_WINOGRAD_TRANSFORMS_INL_H
#else
#define KEIMA_CPU_WINOGRAD_TRANSFORMS_INL_H
#endif

#include <hwy/highway.h>

#include <numbers>

#include "net/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// Winograd's F(kSide, 3) along one line: `input` multiplies by the matrix B', and `output` by A'.
template <size_t kSide>
struct Transform;

// Interpolates at 0, 1, -1, 2 and infinity.
template <>
struct Transform<3> {
  static HWY_INLINE void input(const Vec (&in)[5], Vec (&out)[5]) {
    const Vec two = splat(2);
    const Vec odd = in[3] - in[1];
    const Vec rise = in[3] - in[2];
    out[0] = hn::MulAdd(two, in[0] - in[2], odd);
    out[1] = hn::NegMulAdd(two, in[1], rise);
    out[2] = hn::MulAdd(two, in[1] - in[2], rise);
    out[3] = odd;
    out[4] = hn::NegMulAdd(two, odd, in[4] - in[2]);
  }

  static HWY_INLINE void output(const Vec (&in)[5], Vec (&out)[3]) {
    const Vec even = in[1] + in[2];
    out[0] = in[0] + in[3] + even;
    out[1] = hn::MulAdd(splat(2), in[3], in[1] - in[2]);
    out[2] = hn::MulAdd(splat(4), in[3], even + in[4]);
  }
};

// Interpolates at 0, both square roots of 1/2 and of 2, and infinity. These magnify rounding errors
// less than the usual 1 and 2.
template <>
struct Transform<4> {
  static constexpr float kRoot2 = std::numbers::sqrt2_v<float>;

  static HWY_INLINE void input(const Vec (&in)[6], Vec (&out)[6]) {
    const Vec near_even = hn::NegMulAdd(splat(2), in[2], in[4]);
    const Vec near_odd = hn::NegMulAdd(splat(2), in[1], in[3]);
    const Vec far_even = hn::NegMulAdd(splat(0.5F), in[2], in[4]);
    const Vec far_odd = hn::NegMulAdd(splat(0.5F), in[1], in[3]);
    out[0] = hn::NegMulAdd(splat(2.5F), in[2], in[0] + in[4]);
    out[1] = hn::MulAdd(splat(kRoot2 / 2), near_odd, near_even);
    out[2] = hn::NegMulAdd(splat(kRoot2 / 2), near_odd, near_even);
    out[3] = hn::MulAdd(splat(kRoot2), far_odd, far_even);
    out[4] = hn::NegMulAdd(splat(kRoot2), far_odd, far_even);
    out[5] = hn::NegMulAdd(splat(2.5F), in[3], in[1] + in[5]);
  }

  static HWY_INLINE void output(const Vec (&in)[6], Vec (&out)[4]) {
    const Vec near_even = in[1] + in[2];
    const Vec near_odd = splat(kRoot2 / 2) * (in[1] - in[2]);
    const Vec far_even = in[3] + in[4];
    const Vec far_odd = splat(kRoot2) * (in[3] - in[4]);
    out[0] = in[0] + near_even + far_even;
    out[1] = near_odd + far_odd;
    out[2] = hn::MulAdd(splat(0.5F), near_even, splat(2) * far_even);
    out[3] = hn::MulAdd(splat(0.5F), near_odd, hn::MulAdd(splat(2), far_odd, in[5]));
  }
};

// Interpolates at ±1/4, ±1, ±7/4 and infinity. These magnify rounding errors less than any set
// with 0, and about twice as much as those of Transform<4>.
template <>
struct Transform<5> {
  static constexpr float kNear = 0.25F;
  static constexpr float kFar = 1.75F;
  static constexpr float kNear2 = kNear * kNear;
  static constexpr float kFar2 = kFar * kFar;

  static HWY_INLINE void input(const Vec (&in)[7], Vec (&out)[7]) {
    // Each output is the inputs' polynomial with a root at every node but its own.
    Vec rest[5];
    KEIMA_UNROLL
    for (size_t i = 0; i < 5; ++i) rest[i] = in[i + 2] - in[i];
    const Vec near_even = hn::NegMulAdd(splat(kFar2), rest[0], rest[2]);
    const Vec near_odd = hn::NegMulAdd(splat(kFar2), rest[1], rest[3]);
    const Vec far_even = hn::NegMulAdd(splat(kNear2), rest[0], rest[2]);
    const Vec far_odd = hn::NegMulAdd(splat(kNear2), rest[1], rest[3]);
    const auto middle = [&](size_t i) HWY_ATTR {
      return hn::MulAdd(splat(kNear2 * kFar2), in[i],
                        hn::NegMulAdd(splat(kNear2 + kFar2), in[i + 2], in[i + 4]));
    };
    const Vec middle_even = middle(0);
    const Vec middle_odd = middle(1);
    out[0] = hn::MulAdd(splat(kNear), near_even, near_odd);
    out[1] = hn::NegMulAdd(splat(kNear), near_even, near_odd);
    out[2] = middle_odd + middle_even;
    out[3] = middle_odd - middle_even;
    out[4] = hn::MulAdd(splat(kFar), far_even, far_odd);
    out[5] = hn::NegMulAdd(splat(kFar), far_even, far_odd);
    out[6] = hn::NegMulAdd(splat(kFar2), far_even, hn::NegMulAdd(splat(kNear2), rest[2], rest[4]));
  }

  static HWY_INLINE void output(const Vec (&in)[7], Vec (&out)[5]) {
    const Vec even[] = {in[0] + in[1], in[2] + in[3], in[4] + in[5]};
    const Vec odd[] = {in[0] - in[1], in[2] - in[3], in[4] - in[5]};
    const auto sum = [](const Vec(&terms)[3], float near, float far) HWY_ATTR {
      return hn::MulAdd(splat(far), terms[2], hn::MulAdd(splat(near), terms[0], terms[1]));
    };
    out[0] = even[0] + even[1] + even[2];
    out[1] = sum(odd, kNear, kFar);
    out[2] = sum(even, kNear2, kFar2);
    out[3] = sum(odd, kNear2 * kNear, kFar2 * kFar);
    out[4] = sum(even, kNear2 * kNear2, kFar2 * kFar2) + in[6];
  }
};

// Transforms one tile's window of inputs into `to`: [blocks, window points, kBlock].
template <size_t kSide>
HWY_NOINLINE void transform_input(const float* input, ptrdiff_t channels, const int32_t* window,
                                  float* to, size_t block_stride) {
  constexpr size_t kWindow = kSide + 2;
  for (ptrdiff_t channel = 0; channel < channels; channel += kLanes) {
    Vec rows[kWindow][kWindow];
    KEIMA_UNROLL
    for (size_t y = 0; y < kWindow; ++y) {
      Vec row[kWindow];
      KEIMA_UNROLL
      for (size_t x = 0; x < kWindow; ++x) {
        row[x] = load(input + channel + window[y * kWindow + x] * channels);
      }
      Transform<kSide>::input(row, rows[y]);
    }
    float* block = to + blocked(channel, block_stride);
    KEIMA_UNROLL
    for (size_t x = 0; x < kWindow; ++x) {
      Vec column[kWindow];
      Vec result[kWindow];
      KEIMA_UNROLL
      for (size_t y = 0; y < kWindow; ++y) column[y] = rows[y][x];
      Transform<kSide>::input(column, result);
      KEIMA_UNROLL
      for (size_t y = 0; y < kWindow; ++y) store(result[y], block + (y * kWindow + x) * kBlock);
    }
  }
}

// Transforms one tile's products, [blocks, window points, kBlock], into finished outputs.
template <size_t kSide>
HWY_NOINLINE void transform_output(const Pass& pass, size_t board, const int32_t* window,
                                   const float* products, size_t block_stride) {
  constexpr size_t kWindow = kSide + 2;
  const Epilogue epilogue(pass);
  const size_t channels = pass.outputs;
  for (size_t channel = 0; channel < channels; channel += kLanes) {
    const float* block = products + blocked(channel, block_stride);
    Vec rows[kWindow][kSide];
    KEIMA_UNROLL
    for (size_t y = 0; y < kWindow; ++y) {
      Vec row[kWindow];
      KEIMA_UNROLL
      for (size_t x = 0; x < kWindow; ++x) row[x] = load(block + (y * kWindow + x) * kBlock);
      Transform<kSide>::output(row, rows[y]);
    }
    const Vec offset = epilogue.offset(board, channel);
    KEIMA_UNROLL
    for (size_t x = 0; x < kSide; ++x) {
      Vec column[kWindow];
      Vec result[kSide];
      KEIMA_UNROLL
      for (size_t y = 0; y < kWindow; ++y) column[y] = rows[y][x];
      Transform<kSide>::output(column, result);
      KEIMA_UNROLL
      for (size_t y = 0; y < kSide; ++y) {
        const int32_t point = window[(y + 1) * kWindow + x + 1];
        if (point != kOffBoard) epilogue.finish(result[y] + offset, point, channel);
      }
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
