// Highway includes this file once for each target, so its guard toggles.
#if defined(KEIMA_CPU_STENCIL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KEIMA_CPU_STENCIL_INL_H
#undef KEIMA_CPU_STENCIL_INL_H
#else
#define KEIMA_CPU_STENCIL_INL_H
#endif

#include <hwy/highway.h>

#include "net/cpu/activations-inl.h"
#include "net/cpu/stencil_table.h"

HWY_BEFORE_NAMESPACE();
namespace keima::cpu::HWY_NAMESPACE {

// The input planes are bits, and a board has few different words of them. So what each such word
// adds to the points around it is summed once, and then looked up.
inline void add_up_planes(const float* filters, size_t size, uint32_t word, float* sum) {
  for (size_t i = 0; i < size; i += kLanes) store(splat(0), sum + i);
  for (; word != 0; word &= word - 1) {
    const float* filter = filters + hwy::Num0BitsBelowLS1Bit_Nonzero32(word) * size;
    for (size_t i = 0; i < size; i += kLanes) store(load(sum + i) + load(filter + i), sum + i);
  }
}

template <size_t kSide>
HWY_NOINLINE void gather_taps(const Pass& pass, size_t board, const StencilTable& table) {
  const Epilogue epilogue(pass);
  const size_t outputs = pass.outputs;
  for (size_t point = 0; point < pass.points; ++point) {
    const uint32_t* corner = table.window(point % pass.width, point / pass.width);
    const float* taps[kSide * kSide];
    KEIMA_UNROLL
    for (size_t tap = 0; tap < kSide * kSide; ++tap) {
      taps[tap] =
          table.sums.data() +
          (corner[tap / kSide * table.stride + tap % kSide] * kSide * kSide + tap) * outputs;
    }
    for (size_t channel = 0; channel < outputs; channel += kBlock) {
      KEIMA_UNROLL
      for (size_t v = 0; v < kBlockVectors; ++v) {
        const size_t at = channel + v * kLanes;
        Vec sum = epilogue.offset(board, at);
        KEIMA_UNROLL
        for (size_t y = 0; y < kSide; ++y) {
          Vec line = load(taps[y * kSide] + at);
          KEIMA_UNROLL
          for (size_t x = 1; x < kSide; ++x) line += load(taps[y * kSide + x] + at);
          sum += line;
        }
        epilogue.finish(sum, board * pass.points + point, at);
      }
    }
  }
}

inline void stencil(const Pass& pass, const uint32_t* planes, const Stencil& filters,
                    StencilTable& table) {
  const size_t size = filters.side * filters.side * pass.outputs;
  for (size_t board = 0; board < pass.rows; ++board) {
    table.index(planes + board * pass.points, pass.width, pass.points / pass.width, filters);
    for (size_t i = 0; i < table.words.size(); ++i)
      add_up_planes(filters.taps.data(), size, table.words[i], &table.sums[i * size]);
    (filters.side == 3 ? gather_taps<3> : gather_taps<5>)(pass, board, table);
  }
  activate(pass, 0, pass.rows * pass.points);
}

}  // namespace keima::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
