#include "net/backend/cpu/plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "net/backend/cpu/equalisation.h"
#include "net/backend/cpu/weights.h"
#include "net/graph/folding.h"

namespace keima::cpu {
namespace {

// Builds the steps in the order of the nodes. Each value has its node's index as its buffer.
class Fuser {
 public:
  Fuser(Model model, std::vector<Precision> precisions)
      : model_(std::move(model)), precisions_(std::move(precisions)), uses_(count_uses(model_)) {}

  Plan fuse() {
    for (int index = 0; index < model_.nodes.size(); ++index) {
      steps_[index] = step_for(index);
      steps_[index].output = value(index);
    }
    Plan plan;
    for (auto& [index, step] : steps_) {
      if (step.kernel != Kernel::planes || uses_[index] > 0) plan.steps.push_back(std::move(step));
    }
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
      case Op::sized_pool:
      case Op::mean_pool:
        step = plain_step(Kernel::pool, node);
        break;
      case Op::rotate:
        step = plain_step(Kernel::rotate, node);
        step.weights = rotation_table(model_.tensor(node, "frequencies"));
        break;
      case Op::attention:
        step = plain_step(Kernel::attention, node);
        step.keys = value(node.inputs[1]);
        step.values = value(node.inputs[2]);
        step.attention = attention_shape(model_, node);
        step.precision = precisions_[index];
        break;
      case Op::rms_norm:
      case Op::board_rms_norm:
        step = plain_step(Kernel::rms_norm, node);
        step.weights = by_channel(node, "weight");
        step.bias = bias_of(node);
        step.epsilon = node.epsilon;
        break;
      case Op::conv:
      case Op::linear:
        step = layer(node, precisions_[index]);
        break;
      case Op::norm:
        step = normalisation(node);
        break;
      case Op::relu:
      case Op::mish:
      case Op::silu:
        step = extend(node.inputs[0]);
        step.activation = activation_of(node.op);
        break;
      case Op::add:
        step = join(node, &Step::residual);
        break;
      case Op::multiply:
        step = join(node, &Step::multiplier);
        break;
      case Op::broadcast:
        step = extend(node.inputs[0], &Step::broadcast);
        step.broadcast = value(node.inputs[1]);
        break;
    }
    return step;
  }

  static Activation activation_of(Op op) {
    if (op == Op::relu) return Activation::relu;
    return op == Op::mish ? Activation::mish : Activation::silu;
  }

  Step plain_step(Kernel kernel, const Node& node) const {
    Step step;
    step.kernel = kernel;
    step.op = node.op;
    step.input = value(node.inputs[0]);
    return step;
  }

  Floats by_channel(const Node& node, const char* part) const {
    Floats values(padded(node.channels));
    std::ranges::copy(model_.tensor(node, part).values, values.begin());
    return values;
  }

  Floats bias_of(const Node& node) const {
    return node.bias ? by_channel(node, "bias") : Floats(padded(node.channels));
  }

  Step layer(const Node& node, Precision precision) {
    Tensor weight = std::move(model_.tensor(node, "weight"));
    Step step = plain_step(Kernel::dense, node);
    step.precision = precision;
    step.bias = bias_of(node);
    const bool is_pointwise = node.op == Op::linear || node.kernel == 1;
    if (is_pointwise && node.channels == 1) {
      step.kernel = Kernel::project;
      step.weights.resize(padded(weight.values.size()));
      std::ranges::copy(weight.values, step.weights.begin());
    } else if (is_pointwise) {
      step.matrix = pack_matrix(weight, precision);
    } else if (model_.nodes[node.inputs[0]].op == Op::planes) {
      // It reads the bits, so it has no use for the planes as floats.
      step.kernel = Kernel::stencil;
      step.input = {};
      --uses_[node.inputs[0]];
      step.stencil = make_stencil(weight);
    } else {
      step.kernel = Kernel::winograd;
      step.filters = std::move(weight);
    }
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
    const bool is_too_late = step.multiplier.exists() ||
                             (step.activation != Activation::none && operand != &Step::multiplier);
    return uses_[node] == 1 && has_epilogue && !is_too_late &&
           (operand == nullptr || !(step.*operand).exists());
  }

  // Takes the node's step, which will now run later, or failing that starts one that copies it.
  Step extend(int node, Value Step::* operand = nullptr) {
    return has_room(node, operand) ? std::move(steps_.extract(node).mapped()) : identity(node);
  }

  // Either input's step may take the other as an operand.
  Step join(const Node& node, Value Step::* operand) {
    const int host = has_room(node.inputs[0], operand) ? 0 : 1;
    Step step = extend(node.inputs[host], operand);
    step.*operand = value(node.inputs[1 - host]);
    return step;
  }

  Model model_;
  std::vector<Precision> precisions_;
  std::vector<int> uses_;
  std::map<int, Step> steps_;  // By the node whose value each gives.
};

std::array<Value*, 6> operands(Step& step) {
  return {&step.input, &step.keys, &step.values, &step.broadcast, &step.residual, &step.multiplier};
}

// Needs each value still to have a buffer of its own.
void share_rounding(Plan& plan) {
  int rounded = -1;
  for (Step& step : plan.steps) {
    if (step.kernel != Kernel::dense || step.precision != Precision::int16) continue;
    step.input_is_rounded = std::exchange(rounded, step.input.buffer) == step.input.buffer;
  }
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
  Plan plan = Fuser(std::move(prepared), std::move(precisions)).fuse();
  share_rounding(plan);
  share_buffers(plan);
  return plan;
}

}  // namespace keima::cpu
