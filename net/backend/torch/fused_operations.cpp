#include "net/backend/torch/fused_operations.h"

#include <ATen/ops/add.h>
#include <ATen/ops/addcmul.h>
#include <ATen/ops/cudnn_convolution_add_relu.h>
#include <ATen/ops/cudnn_convolution_relu.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/mean.h>
#include <ATen/ops/mul.h>
#include <ATen/ops/rms_norm.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/view_as_complex.h>

#include <cmath>

#include "net/backend/torch/operations.h"

namespace keima {
namespace {

// It has the boards and the type of `x`.
at::Tensor empty_spatial(const at::Tensor& x, int64_t channels) {
  return at::empty({x.size(0), channels, x.size(2), x.size(3)}, x.options(),
                   at::MemoryFormat::ChannelsLast);
}

at::Tensor by_point(const at::Tensor& x) { return channels_last(x).flatten(0, 2); }

// Torch adds in the wider type and rounds as it stores, so the vector needs no conversion first.
at::Tensor spread(const at::Tensor& vector, const at::Tensor& residual, const at::Tensor& like) {
  const at::Tensor column = vector.unsqueeze(2).unsqueeze(3);
  at::Tensor sum = empty_spatial(like, vector.size(1));
  return residual.defined() ? at::add_out(sum, residual, column) : sum.copy_(column);
}

}  // namespace

bool cudnn_can_fuse(const at::Tensor& weight, const at::Tensor& bias) {
  return bias.defined() && weight.size(0) % kCudnnChannelMultiple == 0 &&
         weight.size(1) % kCudnnChannelMultiple == 0;
}

at::Tensor convolve_relu(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias,
                         const at::Tensor& residual, const at::Tensor& vector) {
  const at::Tensor input = x.contiguous(at::MemoryFormat::ChannelsLast);
  const at::Tensor addend = vector.defined() ? spread(vector, residual, x) : residual;
  const int64_t border = weight.size(2) / 2;
  if (!addend.defined())
    return at::cudnn_convolution_relu(input, weight, bias, {1, 1}, {border, border}, {1, 1}, 1);
  return at::cudnn_convolution_add_relu(input, weight,
                                        addend.contiguous(at::MemoryFormat::ChannelsLast), 1, bias,
                                        {1, 1}, {border, border}, {1, 1}, 1);
}

at::Tensor project(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  const at::Tensor points = at::linear(by_point(x), weight.flatten(1), bias);
  return channels_first(points.view({x.size(0), x.size(2), x.size(3), -1}));
}

void add_projection(const at::Tensor& sum, const at::Tensor& x, const at::Tensor& weight) {
  channels_last(sum).view({-1, sum.size(1)}).addmm_(by_point(x), weight.flatten(1).t());
}

// Each figure is written straight to its place, and the board is never converted to fp32.
at::Tensor pool_fused(Op op, const at::Tensor& x) {
  const int64_t figures = op == Op::pool ? 2 : 3;
  const at::Tensor pooled =
      at::empty({x.size(0), figures, x.size(1)}, x.options().dtype(at::kFloat));
  at::Tensor mean = pooled.select(1, 0);
  at::Tensor second = pooled.select(1, 1);
  at::Tensor last = pooled.select(1, figures - 1);
  at::mean_out(mean, x, {2, 3}, /*keepdim=*/false, at::kFloat);

  const double size = (std::sqrt(x.size(2) * x.size(3)) - kMiddleSide) / kSideUnit;
  if (op != Op::pool) at::mul_out(second, mean, at::scalar_tensor(size));
  if (op == Op::mean_pool) {
    at::mul_out(last, mean, at::scalar_tensor(size * size - kSizeSquareOffset));
  } else {
    last.copy_(x.amax({2, 3}));
  }
  return pooled.flatten(1);
}

// Torch's kernel sums the squares in fp32.
at::Tensor rms_normalise_fused(Op op, const at::Tensor& x, const at::Tensor& weight,
                               const at::Tensor& bias, float epsilon) {
  const at::Tensor points = channels_last(x);
  if (op == Op::rms_norm) {
    const at::Tensor scaled = at::rms_norm(points, x.size(1), weight, epsilon);
    return channels_first(bias.defined() ? scaled.add_(bias) : scaled);
  }
  const at::Tensor unit = at::rms_norm(points, points.sizes().slice(1), std::nullopt, epsilon);
  return channels_first(bias.defined() ? at::addcmul(bias, unit, weight) : unit.mul_(weight));
}

at::Tensor rotate_fused(const at::Tensor& x, const at::Tensor& table) {
  // Torch has no complex type for bf16.
  if (x.scalar_type() == at::kBFloat16) return rotate(x, table);
  const auto pairs = [](const at::Tensor& y) {
    return at::view_as_complex(channels_last(y).contiguous().unflatten(3, {-1, 2}));
  };
  at::Tensor turned = empty_spatial(x, x.size(1));
  at::Tensor turned_pairs = pairs(turned);
  at::mul_out(turned_pairs, pairs(x), table);
  return turned;
}

}  // namespace keima
