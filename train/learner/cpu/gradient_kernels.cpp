// These kernels have no use for VNNI.
#define KEIMA_UNWANTED_TARGETS HWY_AVX3_DL
#include "net/backend/cpu/targets.h"
// The rest must follow targets.h.
#include "train/learner/cpu/gradient_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/learner/cpu/gradient_kernels.cpp"
#include <hwy/foreach_target.h>
// The rest must follow foreach_target.h.
#include <hwy/highway.h>

#include "train/learner/cpu/filter_gradients-inl.h"
#include "train/learner/cpu/point_gradients-inl.h"

namespace keima::cpu::HWY_NAMESPACE {

constexpr GradientKernels kGradientKernels = {
    add_products, sum_boards, back_normalise, back_pool, back_input_convolution, back_filters};

}  // namespace keima::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace keima::cpu {

const GradientKernels& gradient_kernels(const VectorTarget& target) {
  const GradientKernels* kernels = nullptr;
  if (target.id == HWY_AVX3_DL || target.id == HWY_AVX3)
    kernels = HWY_CHOOSE_AVX3(kGradientKernels);
  if (target.id == HWY_AVX2) kernels = HWY_CHOOSE_AVX2(kGradientKernels);
  return kernels != nullptr ? *kernels : HWY_STATIC_DISPATCH(kGradientKernels);
}

}  // namespace keima::cpu
#endif
