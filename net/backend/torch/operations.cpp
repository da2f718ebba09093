#include "net/backend/torch/operations.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/complex.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/full.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/view_as_complex.h>
#include <ATen/ops/view_as_real.h>
#include <ATen/ops/zeros_like.h>

#include <limits>
#include <optional>

namespace keima {
namespace {

at::Tensor point_count(const at::Tensor& x, const at::Tensor& mask) {
  return mask.defined() ? mask.sum({2, 3}, false, at::kFloat)
                        : at::full({1, 1}, x.size(2) * x.size(3), x.options());
}

at::Tensor board_mean(const at::Tensor& x, const at::Tensor& mask) {
  return mask.defined() ? (x * mask).sum({2, 3}) / point_count(x, mask)
                        : x.sum({2, 3}) / (x.size(2) * x.size(3));
}

at::Tensor board_maximum(at::Tensor x, const at::Tensor& mask) {
  if (mask.defined()) x = x.where(mask != 0, std::numeric_limits<float>::lowest());
  // amax is faster forwards, but its gradient takes several passes over the board.
  return x.requires_grad() ? at::max_pool2d(x, {x.size(2), x.size(3)}).flatten(1) : x.amax({2, 3});
}

}  // namespace

at::Tensor normalise(const at::Tensor& x, const NormTensors& norm, const at::Tensor& board_points,
                     double statistics_rate) {
  const auto layer = [&](const at::Tensor& y) {
    return at::batch_norm(y, norm.weight, norm.bias, norm.mean, norm.variance, statistics_rate > 0,
                          statistics_rate, kNormEpsilon, /*cudnn_enabled=*/true);
  };
  if (!board_points.defined()) return layer(x);
  const at::Tensor points = channels_last(x).flatten(0, 2);
  const at::Tensor result = layer(points.index_select(0, board_points));
  const at::Tensor padded = at::zeros_like(points).index_copy_(0, board_points, result);
  // Later steps work in place, and autograd makes that far slower on a view than this copy is.
  return channels_first(padded.view(channels_last(x).sizes())).clone();
}

// On the CPU this is oneDNN. Its prepacked and fused forms measure no faster for batches.
at::Tensor convolve(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  const at::ScalarType type = x.scalar_type();
  return at::conv2d(x, weight.to(type), bias.defined() ? bias.to(type) : bias, 1,
                    weight.size(2) / 2);
}

at::Tensor pool(Op op, const at::Tensor& spatial, const at::Tensor& mask) {
  const at::Tensor x = spatial.to(at::kFloat);
  const at::Tensor mean = board_mean(x, mask);
  if (op == Op::pool) return at::cat({mean, board_maximum(x, mask)}, 1);
  const at::Tensor size = (point_count(x, mask).sqrt() - kMiddleSide) / kSideUnit;
  const at::Tensor third =
      op == Op::sized_pool ? board_maximum(x, mask) : mean * (size * size - kSizeSquareOffset);
  return at::cat({mean, mean * size, third}, 1);
}

at::Tensor rms_normalise(Op op, const at::Tensor& spatial, const at::Tensor& mask,
                         const at::Tensor& weight, const at::Tensor& bias, float epsilon) {
  // Squares would overflow fp16.
  const at::Tensor x = channels_last(spatial).to(at::kFloat);
  at::Tensor squares = x.square().mean(3, true);
  if (op == Op::board_rms_norm)
    squares = board_mean(channels_first(squares), mask).view({-1, 1, 1, 1});
  const at::Tensor scaled = x * (squares + epsilon).rsqrt() * weight;
  return channels_first((bias.defined() ? scaled + bias : scaled).to(spatial.scalar_type()));
}

at::Tensor rotary_table(const at::Tensor& frequencies, int64_t height, int64_t width) {
  const auto steps = [&](int64_t count) { return at::arange(count, frequencies.options()); };
  const at::Tensor angles = steps(width).view({1, -1, 1}) * frequencies.select(1, 0) +
                            steps(height).view({-1, 1, 1}) * frequencies.select(1, 1);
  return at::complex(angles.cos(), angles.sin());
}

at::Tensor rotate(const at::Tensor& x, const at::Tensor& table) {
  const at::Tensor pairs =
      at::view_as_complex(channels_last(x).to(at::kFloat).contiguous().unflatten(3, {-1, 2}));
  const at::Tensor turned = at::view_as_real(pairs * table);
  return channels_first(turned.flatten(3).to(x.scalar_type()));
}

at::Tensor attend(const AttentionShape& shape, const at::Tensor& queries, const at::Tensor& keys,
                  const at::Tensor& values, const at::Tensor& mask) {
  const auto by_head = [&](const at::Tensor& x, int heads) {
    at::Tensor split = channels_last(x).flatten(1, 2).unflatten(2, {heads, -1});
    if (heads < shape.heads)
      split = split.unsqueeze(3).expand({-1, -1, -1, shape.heads / heads, -1}).flatten(2, 3);
    return split.transpose(1, 2);
  };
  std::optional<at::Tensor> visible;
  if (mask.defined()) visible = mask.flatten(2).unsqueeze(2).ne(0);
  const at::Tensor mixed = at::scaled_dot_product_attention(
      by_head(queries, shape.heads), by_head(keys, shape.key_heads),
      by_head(values, shape.key_heads), visible);
  return channels_first(
      mixed.transpose(1, 2).reshape({queries.size(0), queries.size(2), queries.size(3), -1}));
}

}  // namespace keima
