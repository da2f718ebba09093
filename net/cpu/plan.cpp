#include "net/cpu/plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "net/cpu/equalisation.h"
#include "net/cpu/weights.h"
#include "net/folding.h"

namespace keima::cpu {
namespace {

// Builds the steps in the order of the nodes. Each value has its node's index as its buffer.
class Fuser {
 public:
  Fuser(const Model& model, std::vector<Precision> precisions)
      : model_(model), precisions_(std::move(precisions)), uses_(model.nodes.size()) {
    for (const Node& node : model.nodes) {
      for (const int input : node.inputs) ++uses_[input];
    }
    for (const Output& output : model.outputs) ++uses_[output.node];
  }

  Plan fuse() {
    for (int index = 0; index < model_.nodes.size(); ++index) {
      steps_[index] = step_for(index);
      steps_[index].output = value(index);
    }
    Plan plan;
    for (auto& [index, step] : steps_) plan.steps.push_back(std::move(step));
    for (const Output& output : model_.outputs) plan.outputs.push_back(value(output.node));
    return plan;
  }

 private:
  Value value(int node) const {
    return {node, static_cast<size_t>(model_.nodes[node].channels), model_.is_spatial(node)};
  }

  Step step_for(int index) {
    const Node& node = model_.nodes[index];
    Step step;
    switch (node.op) {
      case Op::planes:
        step.kernel = Kernel::planes;
        break;
      case Op::globals:
        step.kernel = Kernel::globals;
        break;
      case Op::pool:
        step.kernel = Kernel::pool;
        step.input = value(node.inputs[0]);
        break;
      case Op::conv:
      case Op::linear:
        step = layer(node, precisions_[index]);
        break;
      case Op::norm:
        step = normalisation(node);
        break;
      case Op::relu:
        step = extend(node.inputs[0]);
        step.relu = true;
        break;
      case Op::add: {
        const int host = has_room(node.inputs[0], &Step::residual) ? 0 : 1;
        step = extend(node.inputs[host], &Step::residual);
        step.residual = value(node.inputs[1 - host]);
        break;
      }
      case Op::broadcast:
        step = extend(node.inputs[0], &Step::broadcast);
        step.broadcast = value(node.inputs[1]);
        break;
    }
    return step;
  }

  Step layer(const Node& node, Precision precision) const {
    Step step;
    step.input = value(node.inputs[0]);
    if (node.op == Op::conv && node.kernel == 3) {
      step.kernel = Kernel::winograd;
      step.filters = model_.tensor(node, "weight");
      step.precision = precision;
    } else {
      step.kernel = Kernel::dense;
      step.weights = pack_matrix(model_.tensor(node, "weight"));
    }
    step.bias.resize(padded(node.channels));
    if (node.bias) std::ranges::copy(model_.tensor(node, "bias").values, step.bias.begin());
    return step;
  }

  Step identity(int node) const {
    Step step;
    step.input = value(node);
    step.weights.assign(padded(step.input.channels), 1);
    step.bias.resize(padded(step.input.channels));
    return step;
  }

  Step normalisation(const Node& node) const {
    Step step = identity(node.inputs[0]);
    for (int c = 0; c < node.channels; ++c) {
      const auto part = [&](const char* name) { return model_.tensor(node, name).values[c]; };
      step.weights[c] = part("weight") / std::sqrt(part("variance") + kNormEpsilon);
      step.bias[c] = part("bias") - part("mean") * step.weights[c];
    }
    return step;
  }

  // Whether the epilogue of the node's step can take on more work, with this operand if any.
  bool has_room(int node, Value Step::* operand) const {
    const Step& step = steps_.at(node);
    const bool has_epilogue = !step.bias.empty();
    return uses_[node] == 1 && has_epilogue && !step.relu &&
           (operand == nullptr || !(step.*operand).exists());
  }

  // Takes the node's step, which will now run later, or failing that starts one that copies it.
  Step extend(int node, Value Step::* operand = nullptr) {
    return has_room(node, operand) ? std::move(steps_.extract(node).mapped()) : identity(node);
  }

  const Model& model_;
  std::vector<Precision> precisions_;
  std::vector<int> uses_;
  std::map<int, Step> steps_;  // By the node whose value each gives.
};

std::array<Value*, 3> operands(Step& step) {
  return {&step.input, &step.broadcast, &step.residual};
}

// Gives each value a buffer whose last tenant will not be read again.
void share_buffers(Plan& plan) {
  std::map<int, size_t> last_read;
  for (size_t now = 0; now < plan.steps.size(); ++now) {
    for (const Value* operand : operands(plan.steps[now])) last_read[operand->buffer] = now;
  }
  for (const Value& output : plan.outputs) last_read[output.buffer] = plan.steps.size();

  std::map<int, int> shared;
  std::vector<size_t> busy_until;
  for (size_t now = 0; now < plan.steps.size(); ++now) {
    Step& step = plan.steps[now];
    for (Value* operand : operands(step)) {
      if (operand->exists()) operand->buffer = shared.at(operand->buffer);
    }
    const auto vacant = std::ranges::find_if(plan.buffers, [&](const Value& buffer) {
      return buffer.spatial == step.output.spatial && busy_until[buffer.buffer] < now;
    });
    const int buffer = static_cast<int>(vacant - plan.buffers.begin());
    if (vacant == plan.buffers.end()) {
      plan.buffers.push_back({buffer, 0, step.output.spatial});
      busy_until.push_back(0);
    }
    plan.buffers[buffer].channels = std::max(plan.buffers[buffer].channels, step.output.channels);
    busy_until[buffer] = last_read[step.output.buffer];
    shared[step.output.buffer] = buffer;
    step.output.buffer = buffer;
  }
  for (Value& output : plan.outputs) output.buffer = shared.at(output.buffer);
}

}  // namespace

Plan make_plan(const Model& model, Precision precision) {
  Model prepared = fold_normalisation(model);
  std::vector<Precision> precisions(prepared.nodes.size(), precision);
  if (precision == Precision::int16) {
    equalise_channels(prepared);
    for (const int node : layers_unfit_for_int16(prepared)) precisions[node] = Precision::fp32;
  }
  Plan plan = Fuser(prepared, std::move(precisions)).fuse();
  share_buffers(plan);
  return plan;
}

}  // namespace keima::cpu
