#include "net/graph/model_builder.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace keima {

int ModelBuilder::planes(int channels) { return push({"planes", Op::planes, {}, channels}); }

int ModelBuilder::globals(int channels) { return push({"globals", Op::globals, {}, channels}); }

int ModelBuilder::conv(const std::string& name, int input, int channels, int kernel, float gain) {
  return push({name, Op::conv, {input}, channels, kernel}, gain);
}

int ModelBuilder::linear(const std::string& name, int input, int channels, float gain) {
  return push({name, Op::linear, {input}, channels, 0, true}, gain);
}

int ModelBuilder::norm(const std::string& name, int input, float gain) {
  return push({name, Op::norm, {input}, width(input)}, gain);
}

int ModelBuilder::relu(const std::string& name, int input) {
  return push({name, Op::relu, {input}, width(input)});
}

int ModelBuilder::add(const std::string& name, int a, int b) {
  return push({name, Op::add, {a, b}, width(a)});
}

int ModelBuilder::pool(const std::string& name, int input) {
  return push({name, Op::pool, {input}, 2 * width(input)});
}

int ModelBuilder::broadcast(const std::string& name, int spatial, int vector) {
  return push({name, Op::broadcast, {spatial, vector}, width(spatial)});
}

void ModelBuilder::output(const std::string& name, int node) {
  model_.outputs.push_back({name, node});
}

int ModelBuilder::push(const Node& node, float gain) {
  model_.nodes.push_back(node);
  for (const TensorSpec& spec : tensor_specs(model_, node)) {
    const int64_t size =
        std::accumulate(spec.shape.begin(), spec.shape.end(), int64_t{1}, std::multiplies());
    model_.tensors[spec.name] = {spec.shape, std::vector<float>(size)};
  }
  if (node.op == Op::norm) {
    std::ranges::fill(model_.tensor(node, "weight").values, gain);
    std::ranges::fill(model_.tensor(node, "variance").values, 1.0F);
  } else if (is_rms_norm(node.op)) {
    std::ranges::fill(model_.tensor(node, "weight").values, gain);
  } else if (node.op == Op::conv || node.op == Op::linear) {
    std::vector<float>& weights = model_.tensor(node, "weight").values;
    const double deviation =
        gain * std::sqrt(2.0 * node.channels / static_cast<double>(weights.size()));
    for (float& weight : weights) weight = static_cast<float>(deviation * random_.normal());
  }
  return static_cast<int>(model_.nodes.size()) - 1;
}

}  // namespace keima
