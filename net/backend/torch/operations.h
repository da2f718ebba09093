#pragma once

#include <ATen/core/Tensor.h>

#include "net/graph/model.h"

// A Model's operations that are more than one of Torch's. Values are as in GraphInput, and `mask`
// is its mask, defined or not.
namespace keima {

// Views between Torch's order of axes and the order in memory.
inline at::Tensor channels_last(const at::Tensor& x) { return x.permute({0, 2, 3, 1}); }
inline at::Tensor channels_first(const at::Tensor& x) { return x.permute({0, 3, 1, 2}); }

struct NormTensors {
  at::Tensor weight;
  at::Tensor bias;
  at::Tensor mean;
  at::Tensor variance;
};

// `statistics_rate` is as in Graph::run. If `board_points` is defined, only those points count, and
// the rest become zeros.
at::Tensor normalise(const at::Tensor& x, const NormTensors& norm, const at::Tensor& board_points,
                     double statistics_rate);
at::Tensor convolve(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias);
at::Tensor pool(Op op, const at::Tensor& spatial, const at::Tensor& mask);
at::Tensor rms_normalise(Op op, const at::Tensor& spatial, const at::Tensor& mask,
                         const at::Tensor& weight, const at::Tensor& bias, float epsilon);
// Complex [height, width, pairs]: the unit number that turns each pair of channels at each point.
at::Tensor rotary_table(const at::Tensor& frequencies, int64_t height, int64_t width);
at::Tensor rotate(const at::Tensor& x, const at::Tensor& table);
at::Tensor attend(const AttentionShape& shape, const at::Tensor& queries, const at::Tensor& keys,
                  const at::Tensor& values, const at::Tensor& mask);

}  // namespace keima
