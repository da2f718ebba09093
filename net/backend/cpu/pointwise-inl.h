// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_POINTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_POINTWISE_INL_H
#undef KEIMA_CPU_POINTWISE_INL_H
#else
#define KEIMA_CPU_POINTWISE_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "net/backend/cpu/activations-inl.h"
#include "net/backend/cpu/quantise_rows-inl.h"
#include "net/backend/packed_planes.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

inline void unpack_planes(const KernelArgs& args, const uint32_t* planes) {
  static_assert(kPlanesPerWord % kBlock == 0, "Padding the channels must not add a word.");
  const hn::RebindToUnsigned<FloatTag> words;
  const size_t points = args.points;
  const size_t channels = args.outputs;
  for (size_t row = 0; row < args.rows; ++row) {
    for (size_t channel = 0; channel < channels; channel += kLanes) {
      const auto bits = hn::Shl(hn::Set(words, 1), hn::Iota(words, channel % kPlanesPerWord));
      const uint32_t* input =
          planes + (row * plane_words(channels) + channel / kPlanesPerWord) * points;
      float* output = args.output + row * points * channels + channel;
      for (size_t point = 0; point < points; ++point) {
        const auto is_set =
            hn::RebindMask(kFloats, hn::TestBit(hn::Set(words, input[point]), bits));
        store(hn::IfThenElseZero(is_set, splat(1)), output + point * channels);
      }
    }
  }
}

inline void pool(const KernelArgs& args, Op kind, size_t channels) {
  const float size = (std::sqrt(static_cast<float>(args.points)) - kMiddleSide) / kSideUnit;
  const size_t parts = kind == Op::pool ? 2 : 3;
  const Vec share = splat(1 / static_cast<float>(args.points));
  for (size_t row = 0; row < args.rows; ++row) {
    const float* input = args.input + row * args.points * args.inputs;
    float* output = args.output + row * args.outputs;
    for (size_t channel = 0; channel < channels; channel += kLanes) {
      Vec sum = load(input + channel);
      Vec largest = sum;
      for (size_t point = 1; point < args.points; ++point) {
        const Vec value = load(input + point * args.inputs + channel);
        sum += value;
        largest = hn::Max(largest, value);
      }
      const Vec mean = sum * share;
      const Vec figures[] = {
          mean, kind == Op::pool ? largest : mean * splat(size),
          kind == Op::mean_pool ? mean * splat(size * size - kSizeSquareOffset) : largest};
      for (size_t part = 0; part < parts; ++part)
        hn::StoreN(figures[part], kFloats, output + part * channels + channel, channels - channel);
    }
    std::fill(output + parts * channels, output + args.outputs, 0.0F);
  }
}

// Multiplies each channel by its factor, and each point by its lane of gains(its board, a point).
template <typename Gains>
HWY_INLINE void scale_by(const KernelArgs& args, const float* factors, const Gains& gains) {
  const Epilogue epilogue(args);
  const size_t channels = args.outputs;
  for (size_t board = 0; board < args.rows; ++board) {
    const Rows rows = {args.input + board * args.points * channels, args.points, channels,
                       channels};
    for (size_t first = 0; first < rows.count; first += kLanes) {
      const size_t count = HWY_MIN(kLanes, rows.count - first);
      const size_t start = board * rows.count + first;
      HWY_ALIGN float own[kLanes];
      store(gains(rows, first), own);
      for (size_t channel = 0; channel < channels; channel += kLanes) {
        const Vec factor = load(factors + channel);
        const Vec offset = epilogue.offset(board, channel);
        for (size_t i = 0; i < count; ++i)
          epilogue.finish(
              hn::MulAdd(load(rows[first + i] + channel), factor * splat(own[i]), offset),
              start + i, channel);
      }
      activate(args, start, start + count);
    }
  }
}

inline void scale(const KernelArgs& args, const float* factors) {
  scale_by(args, factors, [](const Rows&, size_t) HWY_ATTR { return splat(1); });
}

inline void rms_norm(const KernelArgs& args, const float* factors, Op kind, size_t channels,
                     float epsilon) {
  float board_mean = 0;
  scale_by(args, factors, [&](const Rows& rows, size_t first) HWY_ATTR {
    if (kind == Op::board_rms_norm && first == 0) {
      Vec sum = splat(0);
      for (size_t point = 0; point < rows.count; point += kLanes)
        sum += hn::IfThenElseZero(hn::FirstN(kFloats, rows.count - point), squares_of(rows, point));
      board_mean = hn::ReduceSum(kFloats, sum) / static_cast<float>(rows.count);
    }
    const Vec squares = kind == Op::board_rms_norm ? splat(board_mean) : squares_of(rows, first);
    return splat(1) / hn::Sqrt(squares / splat(static_cast<float>(channels)) + splat(epsilon));
  });
}

// `rotations` is as rotation_table gives it. The angles of a column and a row add up.
inline void rotate(const KernelArgs& args, const float* rotations) {
  const size_t channels = args.outputs;
  const float* input = args.input;
  float* output = args.output;
  for (size_t line = 0; line < args.rows * args.points / args.width; ++line) {
    const float* row =
        rotations + (kLongestSide + line % (args.points / args.width)) * 2 * channels;
    for (size_t x = 0; x < args.width; ++x, input += channels, output += channels) {
      const float* column = rotations + x * 2 * channels;
      for (size_t c = 0; c < channels; c += kLanes) {
        const Vec cosine = hn::NegMulAdd(load(column + channels + c), load(row + channels + c),
                                         load(column + c) * load(row + c));
        const Vec sine = hn::MulAdd(load(column + channels + c), load(row + c),
                                    load(column + c) * load(row + channels + c));
        const Vec value = load(input + c);
        store(hn::MulAdd(hn::Reverse2(kFloats, value), sine, value * cosine), output + c);
      }
    }
  }
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
