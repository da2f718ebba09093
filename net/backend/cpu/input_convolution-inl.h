// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_INPUT_CONVOLUTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_INPUT_CONVOLUTION_INL_H
#undef KEIMA_CPU_INPUT_CONVOLUTION_INL_H
#else
#define KEIMA_CPU_INPUT_CONVOLUTION_INL_H
#endif

#include <hwy/highway.h>

#include "net/backend/cpu/activations-inl.h"
#include "net/backend/cpu/input_convolution_table.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// The input planes are bits, and a board has few different words of them. So what each such word
// adds to the points around it is summed once, and then looked up.
template <size_t kSide>
HWY_INLINE void add_up_planes(const float* filters, size_t size, uint32_t word, float* sum) {
  constexpr size_t kAtOnce = kSide * (kLanes < 8 ? 1 : kBlockVectors);
  for (size_t first = 0; first < size; first += kAtOnce * kLanes) {
    Vec sums[kAtOnce];
    KEIMA_UNROLL
    for (size_t i = 0; i < kAtOnce; ++i) sums[i] = splat(0);
    for (uint32_t bits = word; bits != 0; bits &= bits - 1) {
      const float* filter = filters + hwy::Num0BitsBelowLS1Bit_Nonzero32(bits) * size + first;
      KEIMA_UNROLL
      for (size_t i = 0; i < kAtOnce; ++i) sums[i] += load(filter + i * kLanes);
    }
    KEIMA_UNROLL
    for (size_t i = 0; i < kAtOnce; ++i) store(sums[i], sum + first + i * kLanes);
  }
}

// A word's sums are [blocks, taps, kBlock], so each tap is a constant away from a block's start.
// With kOneWord, the loop over a point's words compiles to nothing.
template <size_t kSide, bool kOneWord>
HWY_NOINLINE void gather_taps(const KernelArgs& args, size_t board, const InputFilters& filters,
                              InputPatternTable& table) {
  constexpr size_t kBlockSize = kSide * kSide * kBlock;
  const size_t outputs = args.outputs;
  const size_t size = kSide * kSide * outputs;
  for (size_t i = 0; i < table.patterns.size(); ++i) {
    const auto [bits, first_plane] = table.patterns[i];
    add_up_planes<kSide>(&filters.taps[first_plane * size], size, bits, &table.sums[i * size]);
  }

  const Epilogue epilogue(args);
  const size_t width = args.width;
  const size_t stride = table.stride;
  const size_t word_stride = table.word_stride;
  const size_t words = kOneWord ? 1 : plane_words(filters.planes);
  for (size_t channel = 0; channel < outputs; channel += kBlock) {
    const float* block = table.sums.data() + blocked(channel, kBlockSize);
    Vec offsets[kBlockVectors];
    KEIMA_UNROLL
    for (size_t v = 0; v < kBlockVectors; ++v)
      offsets[v] = epilogue.offset(board, channel + v * kLanes);
    size_t index = board * args.points * outputs + channel;
    const size_t end = index + args.points * outputs;
    for (const uint32_t* line = table.starts.data(); index < end; line += stride) {
      for (size_t left = 0; left < width; ++left, index += outputs) {
        Vec sums[kBlockVectors];
        KEIMA_UNROLL
        for (size_t v = 0; v < kBlockVectors; ++v) sums[v] = offsets[v];
        for (size_t word = 0; word < words; ++word) {
          const uint32_t* window = line + word * word_stride + left;
          KEIMA_UNROLL
          for (size_t tap = 0; tap < kSide * kSide; ++tap) {
            const float* from = block + window[tap / kSide * stride + tap % kSide] + tap * kBlock;
            KEIMA_UNROLL
            for (size_t v = 0; v < kBlockVectors; ++v) sums[v] += load(from + v * kLanes);
          }
        }
        KEIMA_UNROLL
        for (size_t v = 0; v < kBlockVectors; ++v) epilogue.finish(sums[v], index + v * kLanes);
      }
    }
  }
}

inline void input_convolution(const KernelArgs& args, const uint32_t* planes,
                              const InputFilters& filters, InputPatternTable& table) {
  const size_t words = plane_words(filters.planes);
  const auto gather_3x3 = words == 1 ? gather_taps<3, true> : gather_taps<3, false>;
  const auto gather_5x5 = words == 1 ? gather_taps<5, true> : gather_taps<5, false>;
  for (size_t board = 0; board < args.rows; ++board) {
    table.index(planes + board * words * args.points, args.width, args.points / args.width,
                filters);
    (filters.side == 3 ? gather_3x3 : gather_5x5)(args, board, filters, table);
  }
  activate(args, 0, args.rows * args.points);
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
