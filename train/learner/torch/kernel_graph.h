#pragma once

#include <set>

#include "net/backend/torch/graph.h"

namespace keima {

// A Graph for training in bf16, which gives its normalisations and pools to Keima's own kernels.
class KernelGraph final : public Graph {
 public:
  // It tries the kernels on the device, and throws an Error unless they agree with LibTorch.
  KernelGraph(const Model& model, const TensorSource& source, at::Device device);

 private:
  at::Tensor run_step(const Step& step, const std::vector<at::Tensor>& values,
                      const GraphInput& input, double statistics_rate) const override;

  std::set<int> kernel_norms_;  // The values that those give, which are zero off the boards.
};

}  // namespace keima
