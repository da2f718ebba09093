#include "net/backend/torch/cudnn_stand_in.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/conv2d.h>
#include <torch/library.h>

#include <mutex>
#include <optional>

#include "net/backend/torch/fused_operations.h"

namespace keima {
namespace {

// cuDNN would refuse anything else, or Torch would first copy it with a launch of its own.
void require_cudnn_layout(const at::Tensor& tensor, at::ScalarType type) {
  TORCH_CHECK(tensor.scalar_type() == type, "cuDNN takes tensors of one type");
  TORCH_CHECK(tensor.size(1) % kCudnnChannelMultiple == 0, "cuDNN's channels are not aligned");
  TORCH_CHECK(tensor.is_contiguous(at::MemoryFormat::ChannelsLast), "cuDNN takes channels last");
}

// As in cuDNN, the sums are in fp32 and are rounded once.
at::Tensor stand_in_add_relu(const at::Tensor& x, const at::Tensor& weight,
                             const at::Tensor& addend, const std::optional<at::Scalar>& alpha,
                             const std::optional<at::Tensor>& bias, at::IntArrayRef stride,
                             at::IntArrayRef padding, at::IntArrayRef dilation, int64_t groups) {
  const at::ScalarType type = x.scalar_type();
  require_cudnn_layout(x, type);
  require_cudnn_layout(weight, type);
  TORCH_CHECK(bias && bias->scalar_type() == type, "cuDNN takes a bias of the input's type");
  at::Tensor sum = at::conv2d(x.to(at::kFloat), weight.to(at::kFloat), bias->to(at::kFloat), stride,
                              padding, dilation, groups);
  if (addend.defined()) {
    require_cudnn_layout(addend, type);
    TORCH_CHECK(addend.sizes() == sum.sizes(), "cuDNN does not broadcast");
    sum.add_(addend, alpha.value_or(1));
  }
  return sum.relu_().to(type).contiguous(at::MemoryFormat::ChannelsLast);
}

at::Tensor stand_in_relu(const at::Tensor& x, const at::Tensor& weight,
                         const std::optional<at::Tensor>& bias, at::IntArrayRef stride,
                         at::IntArrayRef padding, at::IntArrayRef dilation, int64_t groups) {
  return stand_in_add_relu(x, weight, {}, std::nullopt, bias, stride, padding, dilation, groups);
}

}  // namespace

void register_cudnn_stand_in() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    // Destroying it would remove the kernels, and the devices' threads outlive `main`.
    static auto& library = *new torch::Library(torch::Library::IMPL, "aten", c10::DispatchKey::CPU,
                                               __FILE__, __LINE__);
    library.impl("cudnn_convolution_relu", TORCH_FN(stand_in_relu));
    library.impl("cudnn_convolution_add_relu", TORCH_FN(stand_in_add_relu));
  });
}

}  // namespace keima
