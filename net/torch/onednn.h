#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <mutex>
#include <utility>

namespace keima {

// The fused, prepacked CPU convolution that PyTorch's compiler emits for inference. It has no
// gradient. Many threads may call it at once.
class OneDnnConvolution {
 public:
  static bool supports(at::ScalarType type);
  static bool can_add(const at::Tensor& residual);

  // The bias may be undefined.
  OneDnnConvolution(at::Tensor weight, at::Tensor bias)
      : weight_(std::move(weight)), bias_(std::move(bias)) {}

  // Adds `residual` if it is defined, and then applies the ReLU.
  at::Tensor operator()(const at::Tensor& input, const at::Tensor& residual, bool relu);

 private:
  at::Tensor packed_for(const at::Tensor& input);

  at::Tensor weight_;
  at::Tensor bias_;
  std::mutex mutex_;
  std::map<std::pair<int64_t, int64_t>, at::Tensor> packed_;  // By the board's height and width.
};

}  // namespace keima
