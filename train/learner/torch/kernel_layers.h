#pragma once

#include <ATen/core/Tensor.h>

#include "net/backend/torch/graph.h"
#include "net/backend/torch/operations.h"

// Layers that Keima's own GPU kernels compute, forwards and backwards, under autograd. Spatial
// values are bf16. The kernels run on the default stream, so the caller must work on that one.
namespace keima {

bool kernels_take_channels(int64_t channels);

// Normalises by the batch's statistics, and moves the running ones. It then adds `residual` if that
// is defined, and applies the ReLU. The result is zero off the boards.
at::Tensor kernel_norm(const at::Tensor& x, const NormTensors& norm, const at::Tensor& residual,
                       bool relu, const GraphInput& input, double statistics_rate);

// As `pool`, for Op::pool.
at::Tensor kernel_pool(const at::Tensor& x, const GraphInput& input);

}  // namespace keima
