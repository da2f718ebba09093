#include "net/contact/check_weights.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "base/random.h"

namespace keima {
namespace {

constexpr double kBiasReach = 0.3;

// It makes up for what the layer before has done to the size of its values.
double gain_after(Op op) {
  if (is_activation(op)) return std::numbers::sqrt2;
  if (is_pool(op) || op == Op::globals) return 0.5;
  return op == Op::planes ? 2 : 1;
}

// The range from which a tensor's values are drawn evenly.
std::pair<double, double> range_of(const Model& model, const Node& node, const TensorSpec& spec,
                                   int64_t count) {
  if (spec.name.ends_with(".bias") || spec.name.ends_with(".mean"))
    return {-kBiasReach, kBiasReach};
  if (node.op == Op::rotate) return {-1, 1};
  if (node.op != Op::conv && node.op != Op::linear) return {0.7, 1.3};
  const double fan_in = static_cast<double>(count) / node.channels;
  const double reach = gain_after(model.nodes[node.inputs[0]].op) * std::sqrt(3 / fan_in);
  return {-reach, reach};
}

// Each of N residual branches is scaled by 1 / √N, so that their sum neither overflows nor drowns
// the first ones (Zhang, Dauphin and Ma, "Fixup Initialization", 2019).
void scale_branches(Model& model) {
  const auto branches = static_cast<float>(std::ranges::count(model.nodes, Op::add, &Node::op));
  for (const Node& sum : model.nodes) {
    if (sum.op != Op::add) continue;
    const Node* last = &model.nodes[std::ranges::max(sum.inputs)];
    while (last->op == Op::broadcast || is_activation(last->op))
      last = &model.nodes[last->inputs[0]];
    for (const TensorSpec& spec : tensor_specs(model, *last)) {
      if (!spec.trainable) continue;
      for (float& value : model.tensors[spec.name].values) value /= std::sqrt(branches);
    }
  }
}

}  // namespace

Model with_check_weights(const Model& structure, uint64_t seed) {
  Model model{structure.encoder, structure.decoder, structure.nodes, structure.outputs, {}, {}, {}};
  Random random(seed);
  for (const Node& node : model.nodes) {
    for (const TensorSpec& spec : tensor_specs(model, node)) {
      const int64_t count =
          std::accumulate(spec.shape.begin(), spec.shape.end(), int64_t{1}, std::multiplies());
      const auto [low, high] = range_of(model, node, spec, count);
      Tensor& tensor = model.tensors[spec.name] = {spec.shape, std::vector<float>(count)};
      for (float& value : tensor.values)
        value = static_cast<float>(low + (high - low) * random.uniform());
    }
  }
  scale_branches(model);
  return model;
}

Model with_overflow(Model model) {
  for (const Node& node : model.nodes) {
    if (node.op != Op::conv || model.nodes[node.inputs[0]].op != Op::planes) continue;
    for (float& weight : model.tensor(node, "weight").values) weight *= 1e9F;
  }
  return model;
}

}  // namespace keima
