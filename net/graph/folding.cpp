#include "net/graph/folding.h"

#include <cmath>
#include <utility>

namespace keima {
namespace {

// The layers whose sum is the normalisation's input, or none if anything else reads them.
std::vector<int> foldable_layers(const Model& model, const std::vector<int>& uses,
                                 const Node& norm) {
  const auto is_private = [&](int node, Op op) {
    return model.nodes[node].op == op && uses[node] == 1;
  };
  const int input = norm.inputs[0];
  if (is_private(input, Op::conv)) return {input};
  const std::vector<int>& terms = model.nodes[input].inputs;
  if (is_private(input, Op::broadcast) && is_private(terms[0], Op::conv) &&
      is_private(terms[1], Op::linear)) {
    return terms;
  }
  return {};
}

void fold_into(Model& model, const Node& norm, Node& layer, bool takes_shift) {
  if (!std::exchange(layer.bias, true)) {
    model.tensors[layer.name + ".bias"] = {{layer.channels}, std::vector<float>(layer.channels)};
  }
  std::vector<float>& weights = model.tensor(layer, "weight").values;
  std::vector<float>& bias = model.tensor(layer, "bias").values;
  const size_t fan_in = weights.size() / layer.channels;
  for (int c = 0; c < layer.channels; ++c) {
    const auto part = [&](const char* name) { return model.tensor(norm, name).values[c]; };
    const float scale = part("weight") / std::sqrt(part("variance") + kNormEpsilon);
    for (size_t i = 0; i < fan_in; ++i) weights[c * fan_in + i] *= scale;
    bias[c] = takes_shift ? (bias[c] - part("mean")) * scale + part("bias") : bias[c] * scale;
  }
}

void remove_nodes(Model& model, const std::vector<bool>& removed) {
  std::vector<Node> kept;
  std::vector<int> new_index(model.nodes.size());
  for (int index = 0; index < model.nodes.size(); ++index) {
    Node node = model.nodes[index];
    if (removed[index]) {
      for (const TensorSpec& spec : tensor_specs(model, node)) model.tensors.erase(spec.name);
      new_index[index] = new_index[node.inputs[0]];
      continue;
    }
    for (int& input : node.inputs) input = new_index[input];
    new_index[index] = static_cast<int>(kept.size());
    kept.push_back(std::move(node));
  }
  model.nodes = std::move(kept);
  for (Output& output : model.outputs) output.node = new_index[output.node];
}

}  // namespace

std::vector<int> count_uses(const Model& model) {
  std::vector<int> uses(model.nodes.size());
  for (const Node& node : model.nodes) {
    for (const int input : node.inputs) ++uses[input];
  }
  for (const Output& output : model.outputs) ++uses[output.node];
  return uses;
}

Model fold_normalisation(Model model) {
  const std::vector<int> uses = count_uses(model);
  std::vector<bool> folded(model.nodes.size());
  for (int index = 0; index < model.nodes.size(); ++index) {
    const Node& norm = model.nodes[index];
    if (norm.op != Op::norm) continue;
    const std::vector<int> layers = foldable_layers(model, uses, norm);
    for (const int layer : layers) fold_into(model, norm, model.nodes[layer], layer == layers[0]);
    folded[index] = !layers.empty();
  }
  remove_nodes(model, folded);
  return model;
}

Model keep_outputs(Model model, const std::function<bool(size_t output)>& is_kept) {
  const std::vector<Output> outputs = std::exchange(model.outputs, {});
  std::vector<bool> unused(model.nodes.size(), true);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!is_kept(i)) continue;
    model.outputs.push_back(outputs[i]);
    unused[outputs[i].node] = false;
  }
  for (size_t index = model.nodes.size(); index-- > 0;) {
    const Node& node = model.nodes[index];
    if (node.inputs.empty()) unused[index] = false;  // A valid model has both of its inputs.
    if (unused[index]) continue;
    for (const int input : node.inputs) unused[input] = false;
  }
  remove_nodes(model, unused);
  return model;
}

}  // namespace keima
