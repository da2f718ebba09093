#include "net/graph/rescaling.h"

#include <numeric>
#include <vector>

namespace keima {
namespace {

// Sets of values that must have the same scale. One more member stands for a scale of 1.
class ScaleGroups {
 public:
  explicit ScaleGroups(size_t values) : parents_(values + 1), fixed_(static_cast<int>(values)) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void join(int a, int b) { parents_[root(a)] = root(b); }
  void fix(int value) { join(value, fixed_); }
  bool is_fixed(int value) { return root(value) == root(fixed_); }

 private:
  int root(int value) {
    while (parents_[value] != value) value = parents_[value] = parents_[parents_[value]];
    return value;
  }

  std::vector<int> parents_;
  int fixed_;
};

void constrain(const Node& node, int value, ScaleGroups& groups) {
  switch (node.op) {
    case Op::conv:
    case Op::linear:
    case Op::norm:
    case Op::rms_norm:
    case Op::board_rms_norm:
      return;  // Their weights can turn any scale into any other.
    case Op::planes:
    case Op::globals:
    case Op::mish:
    case Op::silu:
      groups.fix(value);
      [[fallthrough]];
    case Op::relu:
    case Op::add:
    case Op::broadcast:
    case Op::pool:
    case Op::sized_pool:
    case Op::mean_pool:
    case Op::rotate:
      for (const int input : node.inputs) groups.join(input, value);
      return;
    case Op::multiply:
    case Op::attention:
      // These are linear in their last input.
      groups.join(node.inputs.back(), value);
      for (size_t i = 0; i + 1 < node.inputs.size(); ++i) groups.fix(node.inputs[i]);
      return;
  }
}

void rescale_layer(Model& model, Node& node, float in, float out) {
  const auto multiply = [&](const char* part, float by) {
    for (float& value : model.tensor(node, part).values) value *= by;
  };
  if (is_rms_norm(node.op)) node.epsilon *= in * in;
  multiply("weight", is_rms_norm(node.op) ? out : out / in);
  if (node.op == Op::norm) multiply("mean", in);
  if (node.op == Op::norm || node.bias) multiply("bias", out);
}

}  // namespace

Model scale_activations(Model model, float factor) {
  ScaleGroups groups(model.nodes.size());
  for (int value = 0; value < model.nodes.size(); ++value)
    constrain(model.nodes[value], value, groups);
  for (const Output& output : model.outputs) groups.fix(output.node);

  const auto scale_of = [&](int value) { return groups.is_fixed(value) ? 1 : factor; };
  for (int value = 0; value < model.nodes.size(); ++value) {
    Node& node = model.nodes[value];
    if (node.op == Op::conv || node.op == Op::linear || node.op == Op::norm || is_rms_norm(node.op))
      rescale_layer(model, node, scale_of(node.inputs[0]), scale_of(value));
  }
  return model;
}

}  // namespace keima
