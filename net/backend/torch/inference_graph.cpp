#include "net/backend/torch/inference_graph.h"

#include <algorithm>

#include "net/backend/torch/cudnn_stand_in.h"
#include "net/backend/torch/fused_operations.h"
#include "net/backend/torch/operations.h"
#include "net/backend/torch/runtime.h"

namespace keima {
namespace {

Graph::TensorSource views_of(const Structure& structure, const at::Tensor& weights) {
  return [layout = WeightLayout(structure), weights](
             const Node& /*node*/, const std::string& name) { return layout.view(weights, name); };
}

}  // namespace

InferenceGraph::InferenceGraph(const Structure& structure, const at::Tensor& weights)
    : Graph(structure.model, views_of(structure, weights), weights.device(),
            structure.spatial_type),
      fuse_(structure.fuse),
      // Before Ampere, cuDNN has no bf16, and Torch convolves by other means.
      has_fused_convolutions_(weights.is_cpu() || structure.spatial_type != at::kBFloat16 ||
                              has_native_bf16(weights.device())) {
  if (fuse_ && weights.is_cpu()) register_cudnn_stand_in();
}

at::Tensor InferenceGraph::run_step(const Step& step, const std::vector<at::Tensor>& values,
                                    const GraphInput& input, double statistics_rate) const {
  const at::Tensor& x = first_input(step, values, input);
  if (step.fused.kind == StepKind::rotate)
    return fuse_ ? rotate_fused(x, table_for(step, x)) : rotate(x, table_for(step, x));
  if (fuse_ && step.fused.kind == StepKind::pool) return pool_fused(step.op, x);
  if (fuse_ && step.fused.kind == StepKind::rms_norm) {
    return apply_epilogue(
        step.fused, rms_normalise_fused(step.op, x, step.weight, step.bias, step.epsilon), values);
  }
  if (fuse_ && step.op == Op::conv) {
    if (at::Tensor result = fused_convolution(step, x, values, input); result.defined())
      return result;
  }
  return Graph::run_step(step, values, input, statistics_rate);
}

at::Tensor InferenceGraph::fused_convolution(const Step& step, const at::Tensor& x,
                                             const std::vector<at::Tensor>& values,
                                             const GraphInput& input) const {
  const auto operand = [&](int value) { return value == kNoValue ? at::Tensor() : values[value]; };
  const FusedStep& fused = step.fused;
  const at::Tensor residual = operand(fused.residual);
  if (fused.activation == Activation::relu && has_fused_convolutions_ &&
      cudnn_can_fuse(step.weight, step.bias)) {
    const at::Tensor active =
        convolve_relu(x, step.weight, step.bias, residual, operand(fused.broadcast));
    return apply_epilogue({.multiplier = fused.multiplier}, active, values);
  }
  if (fused.kind != StepKind::dense) return {};

  const bool may_overwrite_residual = std::ranges::count(step.last_uses, fused.residual) > 0 &&
                                      !residual.is_same(x) && !residual.is_same(input.planes) &&
                                      fused.residual != fused.multiplier &&
                                      residual.is_contiguous(at::MemoryFormat::ChannelsLast);
  if (step.bias.defined() || !may_overwrite_residual)
    return apply_epilogue(fused, project(x, step.weight, step.bias), values);
  add_projection(residual, x, step.weight);
  FusedStep rest = fused;
  rest.residual = kNoValue;
  return apply_epilogue(rest, residual, values);
}

const at::Tensor& InferenceGraph::table_for(const Step& step, const at::Tensor& x) const {
  const std::scoped_lock lock(mutex_);
  at::Tensor& table = tables_[{step.fused.node, x.size(2), x.size(3)}];
  if (!table.defined()) table = rotary_table(step.frequencies, x.size(2), x.size(3));
  return table;
}

}  // namespace keima
