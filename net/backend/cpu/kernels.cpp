#include "net/backend/cpu/targets.h"
// The rest must follow targets.h.
#include "net/backend/cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "net/backend/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
// The rest must follow foreach_target.h.
#include <hwy/highway.h>
#include <hwy/targets.h>

#include "net/backend/cpu/attention-inl.h"
#include "net/backend/cpu/dense-inl.h"
#include "net/backend/cpu/input_convolution-inl.h"
#include "net/backend/cpu/pointwise-inl.h"
#include "net/backend/cpu/winograd-inl.h"

namespace keima::cpu::HWY_NAMESPACE {

constexpr Kernels kKernels = {unpack_planes, pool,  input_convolution, winograd, dense,
                              project,       scale, rms_norm,          rotate,   attend,
                              peak};

}  // namespace keima::cpu::HWY_NAMESPACE

#if HWY_ONCE
namespace keima::cpu {

std::vector<VectorTarget> supported_targets() {
  std::vector<VectorTarget> targets;
  const int64_t better = hwy::SupportedTargets() & ~HWY_STATIC_TARGET;
  const auto offer = [&](int64_t target, const Kernels* kernels) {
    if (kernels != nullptr && (better & target) != 0) {
      targets.push_back({hwy::TargetName(target), target, kernels});
    }
  };
  offer(HWY_AVX3_DL, HWY_CHOOSE_AVX3_DL(kKernels));
  offer(HWY_AVX3, HWY_CHOOSE_AVX3(kKernels));
  offer(HWY_AVX2, HWY_CHOOSE_AVX2(kKernels));
  targets.push_back(
      {hwy::TargetName(HWY_STATIC_TARGET), HWY_STATIC_TARGET, &HWY_STATIC_DISPATCH(kKernels)});
  return targets;
}

}  // namespace keima::cpu
#endif
