#pragma once

#include <ATen/core/Tensor.h>

#include "net/graph/model.h"

// The forms of operations.h that take the fewest launches on a GPU. They are for inference on whole
// boards. Spatial values are channels last, and weights and biases have their type.
namespace keima {

// cuDNN's fused kernels for tensor cores read 16 bytes of channels at a time.
constexpr int kCudnnChannelMultiple = 8;

bool cudnn_can_fuse(const at::Tensor& weight, const at::Tensor& bias);
// relu(convolution + bias + residual + vector). The last two may be undefined. It takes one launch,
// and one more if there is a vector.
at::Tensor convolve_relu(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                         const at::Tensor& residual, const at::Tensor& vector);
// A 1x1 convolution as one matrix product. The bias may be undefined.
at::Tensor project(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias);
// The same without a bias, added to `sum` in place.
void add_projection(const at::Tensor& sum, const at::Tensor& x, const at::Tensor& weight);

at::Tensor pool_fused(Op op, const at::Tensor& x);
at::Tensor rms_normalise_fused(Op op, const at::Tensor& x, const at::Tensor& weight,
                               const at::Tensor& bias, float epsilon);
at::Tensor rotate_fused(const at::Tensor& x, const at::Tensor& table);

}  // namespace keima
