#include "net/graph/fused_graph.h"

#include <map>
#include <utility>

#include "net/graph/folding.h"

namespace keima {
namespace {

class Fuser {
 public:
  explicit Fuser(const Model& model) : model_(model), uses_(count_uses(model)) {}

  std::vector<FusedStep> fuse() {
    for (int index = 0; index < model_.nodes.size(); ++index) {
      FusedStep step = step_for(index);
      step.output = index;
      steps_[index] = std::move(step);
    }
    std::vector<FusedStep> steps;
    for (auto& [value, step] : steps_) {
      if (step.kind != StepKind::planes || uses_[value] > 0) steps.push_back(std::move(step));
    }
    return steps;
  }

 private:
  using Operand = int FusedStep::*;

  FusedStep step_for(int index) {
    const Node& node = model_.nodes[index];
    const auto own_step = [&](StepKind kind) { return FusedStep{kind, index, node.inputs}; };
    switch (node.op) {
      case Op::planes:
        return own_step(StepKind::planes);
      case Op::globals:
        return own_step(StepKind::globals);
      case Op::pool:
      case Op::sized_pool:
      case Op::mean_pool:
        return own_step(StepKind::pool);
      case Op::rotate:
        return own_step(StepKind::rotate);
      case Op::attention:
        return own_step(StepKind::attention);
      case Op::conv:
        if (node.kernel == 1) return own_step(StepKind::dense);
        if (model_.nodes[node.inputs[0]].op != Op::planes) return own_step(StepKind::convolution);
        --uses_[node.inputs[0]];
        return {StepKind::input_convolution, index};
      case Op::linear:
        return own_step(StepKind::dense);
      case Op::norm:
        return own_step(StepKind::norm);
      case Op::rms_norm:
      case Op::board_rms_norm:
        return own_step(StepKind::rms_norm);
      case Op::relu:
        return activate(node.inputs[0], Activation::relu);
      case Op::mish:
        return activate(node.inputs[0], Activation::mish);
      case Op::silu:
        return activate(node.inputs[0], Activation::silu);
      case Op::broadcast:
        return combine(node.inputs[0], &FusedStep::broadcast, node.inputs[1]);
      case Op::add:
        return combine_either_way(node, &FusedStep::residual);
      case Op::multiply:
        return combine_either_way(node, &FusedStep::multiplier);
    }
    return {};
  }

  // Whether the epilogue of the value's step can still take this operand, or with null an
  // activation.
  bool has_room(int value, Operand operand) const {
    const FusedStep& step = steps_.at(value);
    const bool is_too_late = step.multiplier != kNoValue || (step.activation != Activation::none &&
                                                             operand != &FusedStep::multiplier);
    return uses_[value] == 1 && has_epilogue(step.kind) && !is_too_late &&
           (operand == nullptr || step.*operand == kNoValue);
  }

  // Takes the value's step, or failing that starts one that copies the value. A step that is taken
  // moves to the place of the node that it absorbs, where all its operands are ready.
  FusedStep extend(int value, Operand operand) {
    if (has_room(value, operand)) return std::move(steps_.extract(value).mapped());
    return {.inputs = {value}};
  }

  FusedStep activate(int value, Activation activation) {
    FusedStep step = extend(value, nullptr);
    step.activation = activation;
    return step;
  }

  FusedStep combine(int value, Operand operand, int other) {
    FusedStep step = extend(value, operand);
    step.*operand = other;
    return step;
  }

  FusedStep combine_either_way(const Node& node, Operand operand) {
    const int host = has_room(node.inputs[0], operand) ? 0 : 1;
    return combine(node.inputs[host], operand, node.inputs[1 - host]);
  }

  const Model& model_;
  std::vector<int> uses_;
  std::map<int, FusedStep> steps_;  // By the value that each gives.
};

}  // namespace

std::vector<ValueAccess> FusedGraph::accesses() const {
  std::vector<ValueAccess> all;
  for (const FusedStep& step : steps) {
    std::vector<int> reads = step.inputs;
    for (const int operand : {step.broadcast, step.residual, step.multiplier}) {
      if (operand != kNoValue) reads.push_back(operand);
    }
    all.push_back({std::move(reads), {step.output}});
  }
  all.push_back({.reads = outputs});
  return all;
}

FusedGraph fuse(const Model& model) {
  FusedGraph graph;
  graph.steps = Fuser(model).fuse();
  for (const Output& output : model.outputs) graph.outputs.push_back(output.node);
  for (int node = 0; node < model.nodes.size(); ++node)
    graph.shapes.push_back(
        {static_cast<size_t>(model.nodes[node].channels), model.is_spatial(node)});
  return graph;
}

}  // namespace keima
