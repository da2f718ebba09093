// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_WINOGRAD_TRANSFORMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_WINOGRAD_TRANSFORMS_INL_H
#undef KEIMA_CPU_WINOGRAD_TRANSFORMS_INL_H
#else
#define KEIMA_CPU_WINOGRAD_TRANSFORMS_INL_H
#endif

#include <hwy/highway.h>

#include <numbers>
#include <type_traits>

#include "net/backend/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// Winograd's F(kSide, 3) along one line: `input` multiplies by the matrix B', and `output` by A'.
template <size_t kSide>
struct Transform;

using HalfTag = hn::Repartition<int16_t, IntTag>;

// kFactor · a + b. Integers wrap.
template <int kFactor, typename Vector>
HWY_INLINE Vector times_plus(Vector a, Vector b) {
  if constexpr (std::is_same_v<Vector, Vec>) {
    return hn::MulAdd(splat(kFactor), a, b);
  } else if constexpr (kFactor == -2) {
    return b - (a + a);
  } else {
    static_assert(kFactor == 2 || kFactor == 4);
    return (kFactor == 2 ? a + a : hn::ShiftLeft<2>(a)) + b;
  }
}

// Interpolates at 0, 1, -1, 2 and infinity. Its factors are whole, so it is exact for integers.
template <>
struct Transform<3> {
  template <typename Vector>
  static HWY_INLINE void input(const Vector (&in)[5], Vector (&out)[5]) {
    const Vector odd = in[3] - in[1];
    const Vector rise = in[3] - in[2];
    out[0] = times_plus<2>(in[0] - in[2], odd);
    out[1] = times_plus<-2>(in[1], rise);
    out[2] = times_plus<2>(in[1] - in[2], rise);
    out[3] = odd;
    out[4] = times_plus<-2>(odd, in[4] - in[2]);
  }

  template <typename Vector>
  static HWY_INLINE void output(const Vector (&in)[5], Vector (&out)[3]) {
    const Vector even = in[1] + in[2];
    out[0] = in[0] + in[3] + even;
    out[1] = times_plus<2>(in[3], in[1] - in[2]);
    out[2] = times_plus<4>(in[3], even + in[4]);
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

// GCC would otherwise put off half of each line's work, and keep its inputs on the stack till then.
template <typename Vector, size_t kCount>
HWY_INLINE void settle(Vector (&line)[kCount]) {
  KEIMA_UNROLL
  for (size_t i = 0; i < kCount; ++i) line[i] = opaque(line[i]);
}

// Transforms the window that input(x, y) gives, and calls put(point, vector) with the results.
template <size_t kSide, typename Input, typename Put>
HWY_INLINE void transform_window(const Input& input, const Put& put) {
  constexpr size_t kWindow = kSide + 2;
  using Vector = decltype(input(0, 0));
  Vector rows[kWindow][kWindow];
  KEIMA_UNROLL
  for (size_t y = 0; y < kWindow; ++y) {
    Vector row[kWindow];
    KEIMA_UNROLL
    for (size_t x = 0; x < kWindow; ++x) row[x] = input(x, y);
    Transform<kSide>::input(row, rows[y]);
    settle(rows[y]);
  }
  KEIMA_UNROLL
  for (size_t x = 0; x < kWindow; ++x) {
    Vector column[kWindow];
    Vector result[kWindow];
    KEIMA_UNROLL
    for (size_t y = 0; y < kWindow; ++y) column[y] = rows[y][x];
    Transform<kSide>::input(column, result);
    KEIMA_UNROLL
    for (size_t y = 0; y < kWindow; ++y) put(y * kWindow + x, result[y]);
  }
}

// Transforms one tile's window of inputs into `to`: [blocks, window points, kBlock].
template <size_t kSide>
HWY_NOINLINE void transform_input(const float* input, ptrdiff_t channels, const int32_t* window,
                                  float* to, size_t block_stride) {
  const float* points[window_points(kSide)];
  for (size_t i = 0; i < window_points(kSide); ++i) points[i] = input + window[i] * channels;
  for (ptrdiff_t channel = 0; channel < channels; channel += kLanes) {
    float* block = to + blocked(channel, block_stride);
    transform_window<kSide>(
        [&](size_t x, size_t y) HWY_ATTR { return load(points[y * (kSide + 2) + x] + channel); },
        [&](size_t point, Vec result) HWY_ATTR { store(result, block + point * kBlock); });
  }
}

// The same in int16, for a whole run.
HWY_NOINLINE inline void transform_quantised(const QuantisedBoards& boards, size_t words,
                                             const Tiling& tiling, const TileRun& run,
                                             int32_t* to) {
  constexpr size_t kTileStride = window_points(3) * kBlock;
  const size_t line = boards.line_stride;
  const size_t from_stride = boards.block_stride;
  const size_t to_stride = run.count * kTileStride;
  for (size_t tile = 0; tile < run.count; ++tile, to += kTileStride) {
    const TilePlace place = tiling.place(run.tiles[tile]);
    const int32_t* corner = &boards.pairs[boards.window(place.board, place.left, place.top)];
    for (size_t word = 0; word < words; word += kLanes) {
      const int32_t* window = corner + blocked(word, from_stride);
      int32_t* block = to + blocked(word, to_stride);
      transform_window<3>(
          [&](size_t x, size_t y)
              HWY_ATTR { return hn::BitCast(HalfTag(), load(window + y * line + x * kBlock)); },
          [&](size_t point, hn::Vec<HalfTag> result)
              HWY_ATTR { store(hn::BitCast(kInts, result), block + point * kBlock); });
    }
  }
}

// A run's products for some of the outputs: [blocks, tiles, window points, kBlock].
template <typename Sum>
struct Band {
  size_t first;
  size_t width;
  const Sum* products;
  // For integers, what 1 stands for is the product of these two.
  const float* board_scales = nullptr;
  const float* filter_scales = nullptr;  // From `first` on.
};

// Transforms a band into finished outputs.
template <size_t kSide, typename Sum>
HWY_NOINLINE void transform_outputs(const KernelArgs& args, const Tiling& tiling,
                                    const TileRun& run, Band<Sum> band) {
  constexpr size_t kWindow = kSide + 2;
  constexpr size_t kTileStride = window_points(kSide) * kBlock;
  using Vector = decltype(load(band.products));
  const Epilogue epilogue(args);
  const size_t channels = args.outputs;
  for (size_t tile = 0; tile < run.count; ++tile) {
    const TilePlace place = tiling.place(run.tiles[tile]);
    const size_t board = place.board;
    for (size_t lane = 0; lane < band.width; lane += kLanes) {
      const Sum* block =
          band.products + tile * kTileStride + blocked(lane, run.count * kTileStride);
      Vector rows[kWindow][kSide];
      KEIMA_UNROLL
      for (size_t y = 0; y < kWindow; ++y) {
        Vector row[kWindow];
        KEIMA_UNROLL
        for (size_t x = 0; x < kWindow; ++x) row[x] = load(block + (y * kWindow + x) * kBlock);
        Transform<kSide>::output(row, rows[y]);
        settle(rows[y]);
      }
      const size_t channel = band.first + lane;
      const Vec offset = epilogue.offset(board, channel);
      [[maybe_unused]] Vec scale = splat(1);
      if constexpr (std::is_integral_v<Sum>) {
        scale = load(band.filter_scales + lane) * splat(band.board_scales[board]);
      }
      KEIMA_UNROLL
      for (size_t x = 0; x < kSide; ++x) {
        if (x > 0 && x >= place.columns) break;
        Vector column[kWindow];
        Vector sums[kSide];
        Vec values[kSide];
        KEIMA_UNROLL
        for (size_t y = 0; y < kWindow; ++y) column[y] = rows[y][x];
        Transform<kSide>::output(column, sums);
        KEIMA_UNROLL
        for (size_t y = 0; y < kSide; ++y) {
          if constexpr (std::is_integral_v<Sum>) {
            values[y] = hn::MulAdd(hn::ConvertTo(kFloats, sums[y]), scale, offset);
          } else {
            values[y] = sums[y] + offset;
          }
        }
        epilogue.finish_line(values, place.rows, (place.corner + x) * channels + channel,
                             place.board_width * channels);
      }
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
