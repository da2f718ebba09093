#include "net/backend/cpu/plan.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "net/backend/cpu/equalisation.h"
#include "net/backend/cpu/weights.h"
#include "net/graph/folding.h"

namespace keima::cpu {
namespace {

Floats padded_copy(const std::vector<float>& values) {
  Floats copy(padded(values.size()));
  std::ranges::copy(values, copy.begin());
  return copy;
}

// Chooses a kernel for each step of a fused graph, and lays out its weights.
class Planner {
 public:
  Planner(Model model, std::vector<Precision> precisions)
      : model_(std::move(model)),
        precisions_(std::move(precisions)),
        graph_(fuse(model_)),
        memory_(plan_buffers(graph_.accesses(), graph_.shapes, BufferReuse::any_width)) {}

  Plan plan() {
    Plan plan;
    int quantised = kNoValue;  // The input of the latest dense step in int16.
    for (const FusedStep& fused : graph_.steps) {
      Step& step = plan.steps.emplace_back(step_for(fused));
      if (step.kernel == Kernel::dense && step.precision == Precision::int16)
        step.input_is_quantised = std::exchange(quantised, fused.inputs[0]) == fused.inputs[0];
    }
    for (const auto& [channels, spatial] : memory_.buffers)
      plan.buffers.push_back({static_cast<int>(plan.buffers.size()), channels, spatial});
    for (const int output : graph_.outputs) plan.outputs.push_back(value(output));
    return plan;
  }

 private:
  Value value(int index) const {
    if (index == kNoValue) return {};
    return {memory_.buffer_of[index], graph_.shapes[index].channels, graph_.shapes[index].spatial};
  }

  Step step_for(const FusedStep& fused) {
    Step step;
    if (!fused.inputs.empty()) step.input = value(fused.inputs[0]);
    step.output = value(fused.output);
    step.broadcast = value(fused.broadcast);
    step.residual = value(fused.residual);
    step.activation = fused.activation;
    step.multiplier = value(fused.multiplier);
    if (fused.node != kNoValue) {
      step.op = node_of(fused).op;
      step.precision = precisions_[fused.node];
    }
    if (has_epilogue(fused.kind)) {
      const bool has_bias = fused.node != kNoValue && node_of(fused).bias;
      step.bias = has_bias ? padded_copy(tensor(fused, "bias").values)
                           : Floats(padded(step.output.channels));
    }
    set_kernel(fused, step);
    return step;
  }

  void set_kernel(const FusedStep& fused, Step& step) {
    switch (fused.kind) {
      case StepKind::planes:
        step.kernel = Kernel::planes;
        break;
      case StepKind::globals:
        step.kernel = Kernel::globals;
        break;
      case StepKind::pool:
        step.kernel = Kernel::pool;
        break;
      case StepKind::rotate:
        step.kernel = Kernel::rotate;
        step.weights = rotation_table(tensor(fused, "frequencies"));
        break;
      case StepKind::attention:
        step.kernel = Kernel::attention;
        step.keys = value(fused.inputs[1]);
        step.values = value(fused.inputs[2]);
        step.attention = attention_shape(model_, node_of(fused));
        break;
      case StepKind::input_convolution:
        step.kernel = Kernel::input_convolution;
        step.input_filters = pack_input_filters(tensor(fused, "weight"));
        break;
      case StepKind::convolution:
        step.kernel = Kernel::winograd;
        step.filters = std::move(tensor(fused, "weight"));
        break;
      case StepKind::dense:
        set_dense(fused, step);
        break;
      case StepKind::rms_norm:
        step.kernel = Kernel::rms_norm;
        step.weights = padded_copy(tensor(fused, "weight").values);
        step.epsilon = node_of(fused).epsilon;
        break;
      case StepKind::norm:
      case StepKind::copy:
        set_scale(fused, step);
        break;
    }
  }

  void set_dense(const FusedStep& fused, Step& step) {
    // Moving the weights out frees them once they are packed.
    const Tensor weight = std::move(tensor(fused, "weight"));
    if (step.output.channels == 1) {
      step.kernel = Kernel::project;
      step.weights = padded_copy(weight.values);
    } else {
      step.kernel = Kernel::dense;
      step.matrix = pack_matrix(weight, step.precision);
    }
  }

  void set_scale(const FusedStep& fused, Step& step) {
    step.kernel = Kernel::scale;
    step.weights.assign(padded(step.output.channels), 1);
    if (fused.kind == StepKind::copy) return;
    for (size_t c = 0; c < step.output.channels; ++c) {
      const auto part = [&](const char* name) { return tensor(fused, name).values[c]; };
      step.weights[c] = part("weight") / std::sqrt(part("variance") + kNormEpsilon);
      step.bias[c] = part("bias") - part("mean") * step.weights[c];
    }
  }

  const Node& node_of(const FusedStep& fused) const { return model_.nodes[fused.node]; }
  Tensor& tensor(const FusedStep& fused, const char* part) {
    return model_.tensor(node_of(fused), part);
  }

  Model model_;
  std::vector<Precision> precisions_;  // By node.
  FusedGraph graph_;
  BufferPlan memory_;
};

}  // namespace

size_t widest_winograd(const Plan& plan) {
  size_t channels = 0;
  for (const Step& step : plan.steps) {
    if (step.kernel != Kernel::winograd) continue;
    channels = std::max({channels, padded(step.input.channels), padded(step.output.channels)});
  }
  return channels;
}

Plan make_plan(const Model& model, Precision precision) {
  Model prepared = fold_normalisation(model);
  std::vector<Precision> precisions(prepared.nodes.size(), Precision::fp32);
  if (precision == Precision::int16) {
    equalise_channels(prepared);
    for (const int node : nodes_fit_for_int16(prepared)) precisions[node] = Precision::int16;
  }
  return Planner(std::move(prepared), std::move(precisions)).plan();
}

}  // namespace keima::cpu
