#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "net/backend/torch/graph.h"
#include "net/backend/torch/weights.h"

namespace keima {

// A Graph for whole boards and no gradients. It keeps its rotary tables, and if its structure says
// so, it uses the fused operations.
class InferenceGraph final : public Graph {
 public:
  // It shares `weights`, which are in the structure's layout, so it sees them change.
  InferenceGraph(const Structure& structure, const at::Tensor& weights);

 private:
  at::Tensor run_step(const Step& step, const std::vector<at::Tensor>& values,
                      const GraphInput& input, double statistics_rate) const override;
  // Gives an undefined tensor if there is no fused form.
  at::Tensor fused_convolution(const Step& step, const at::Tensor& x,
                               const std::vector<at::Tensor>& values,
                               const GraphInput& input) const;
  const at::Tensor& table_for(const Step& step, const at::Tensor& x) const;

  bool fuse_;
  bool has_fused_convolutions_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<int, int64_t, int64_t>, at::Tensor> tables_;  // By node and board.
};

}  // namespace keima
