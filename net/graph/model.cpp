#include "net/graph/model.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"

namespace keima {
namespace {

int arity(Op op) {
  if (op == Op::planes || op == Op::globals) return 0;
  if (op == Op::attention) return 3;
  return op == Op::add || op == Op::broadcast || op == Op::multiply ? 2 : 1;
}

bool heads_fit(const Model& model, const Node& node) {
  const auto width = [&](int i) { return model.nodes[node.inputs[i]].channels; };
  if (node.heads < 1 || width(0) % node.heads != 0) return false;
  const AttentionShape shape = attention_shape(model, node);
  return shape.key_heads > 0 && shape.heads % shape.key_heads == 0 &&
         width(1) == shape.key_heads * shape.key_width &&
         width(2) == shape.key_heads * shape.value_width &&
         node.channels == shape.heads * shape.value_width;
}

bool fits_its_inputs(const Model& model, const Node& node) {
  const auto spatial = [&](int i) { return model.is_spatial(node.inputs[i]); };
  const auto width = [&](int i) { return model.nodes[node.inputs[i]].channels; };
  const bool same_width = std::ranges::all_of(
      node.inputs, [&](int input) { return model.nodes[input].channels == node.channels; });
  switch (node.op) {
    case Op::planes:
    case Op::globals:
      return true;
    case Op::conv:
      return spatial(0) && (node.kernel == 1 || node.kernel == 3 ||
                            (node.kernel == 5 && model.nodes[node.inputs[0]].op == Op::planes));
    case Op::norm:
      return spatial(0) && same_width;
    case Op::rms_norm:
    case Op::board_rms_norm:
      return spatial(0) && same_width && node.epsilon > 0 && node.epsilon <= 1;
    case Op::rotate:
      return spatial(0) && same_width && node.channels % 2 == 0;
    case Op::attention:
      return spatial(0) && spatial(1) && spatial(2) && heads_fit(model, node);
    case Op::relu:
    case Op::mish:
    case Op::silu:
      return same_width;
    case Op::add:
    case Op::multiply:
      return spatial(0) == spatial(1) && same_width;
    case Op::pool:
      return spatial(0) && node.channels == 2 * width(0);
    case Op::sized_pool:
    case Op::mean_pool:
      return spatial(0) && node.channels == 3 * width(0);
    case Op::linear:
      return !spatial(0);
    case Op::broadcast:
      return spatial(0) && !spatial(1) && same_width;
  }
  return false;
}

void validate_tensor(const Model& model, const TensorSpec& spec) {
  const auto found = model.tensors.find(spec.name);
  if (found == model.tensors.end()) throw Error("tensor '{}' is missing", spec.name);
  const Tensor& tensor = found->second;
  if (tensor.shape != spec.shape) {
    throw Error("tensor '{}' has shape {}, not {}", spec.name, tensor.shape, spec.shape);
  }
  if (!std::ranges::all_of(tensor.values, [](float x) { return std::isfinite(x); })) {
    throw Error("tensor '{}' holds a value that is not finite", spec.name);
  }
  if (spec.name.ends_with(".variance") && std::ranges::min(tensor.values) < 0) {
    throw Error("tensor '{}' holds a negative variance", spec.name);
  }
}

}  // namespace

const Tensor& Model::tensor(const Node& node, std::string_view part) const {
  return tensors.at(fmt::format("{}.{}", node.name, part));
}

Tensor& Model::tensor(const Node& node, std::string_view part) {
  return tensors.at(fmt::format("{}.{}", node.name, part));
}

bool Model::is_spatial(int node) const {
  const auto keeps_kind = [](Op op) {
    return is_activation(op) || op == Op::add || op == Op::multiply;
  };
  while (keeps_kind(nodes[node].op)) node = nodes[node].inputs[0];
  const Op op = nodes[node].op;
  return op != Op::globals && !is_pool(op) && op != Op::linear;
}

bool Model::has_output(std::string_view name) const {
  return std::ranges::find(outputs, name, &Output::name) != outputs.end();
}

int Model::output_index(std::string_view name) const {
  const auto found = std::ranges::find(outputs, name, &Output::name);
  if (found == outputs.end()) throw Error("the network has no output '{}'", name);
  return static_cast<int>(found - outputs.begin());
}

int Model::output_index(std::string_view name, bool spatial, int channels) const {
  const int index = output_index(name);
  const int node = outputs[index].node;
  if (is_spatial(node) != spatial || nodes[node].channels != channels) {
    throw Error("the output '{}' has the wrong shape: it must be {} of width {}", name,
                spatial ? "spatial" : "a vector", channels);
  }
  return index;
}

int Model::input_channels(Op input) const {
  const auto found = std::ranges::find(nodes, input, &Node::op);
  return found == nodes.end() ? 0 : found->channels;
}

int64_t Model::parameter_count() const {
  int64_t count = 0;
  for (const Node& node : nodes) {
    for (const TensorSpec& spec : tensor_specs(*this, node)) {
      if (spec.trainable) count += std::ssize(tensors.at(spec.name).values);
    }
  }
  return count;
}

AttentionShape attention_shape(const Model& model, const Node& node) {
  const int key_width = model.nodes[node.inputs[0]].channels / node.heads;
  return {node.heads, model.nodes[node.inputs[1]].channels / key_width, key_width,
          node.channels / node.heads};
}

std::vector<TensorSpec> tensor_specs(const Model& model, const Node& node) {
  const int64_t out = node.channels;
  if (node.op == Op::norm) {
    return {{node.name + ".weight", {out}},
            {node.name + ".bias", {out}},
            {node.name + ".mean", {out}, false},
            {node.name + ".variance", {out}, false}};
  }
  if (node.op == Op::rotate) return {{node.name + ".frequencies", {out / 2, 2}, false}};
  if (node.op != Op::conv && node.op != Op::linear && !is_rms_norm(node.op)) return {};
  const int64_t in = model.nodes[node.inputs[0]].channels;
  std::vector<TensorSpec> specs;
  if (node.op == Op::conv) {
    specs.push_back({node.name + ".weight", {out, in, node.kernel, node.kernel}});
  } else if (is_rms_norm(node.op)) {
    specs.push_back({node.name + ".weight", {out}});
  } else {
    specs.push_back({node.name + ".weight", {out, in}});
  }
  if (node.bias) specs.push_back({node.name + ".bias", {out}});
  return specs;
}

void validate(const Model& model) {
  const int count = static_cast<int>(model.nodes.size());
  if (count > kMaxNodes) throw Error("the graph has {} nodes; the limit is {}", count, kMaxNodes);
  for (const Op input : {Op::planes, Op::globals}) {
    if (std::ranges::count(model.nodes, input, &Node::op) != 1) {
      throw Error("the graph needs exactly one input of planes and one of globals");
    }
  }
  std::set<std::string> names;
  for (int index = 0; index < count; ++index) {
    const Node& node = model.nodes[index];
    if (!names.insert(node.name).second) throw Error("two nodes are named '{}'", node.name);
    if (node.channels < 1 || node.channels > kMaxChannels) {
      throw Error("node '{}' has {} channels, not 1 to {}", node.name, node.channels, kMaxChannels);
    }
    const auto is_earlier = [&](int input) { return input >= 0 && input < index; };
    if (node.inputs.size() != arity(node.op) || !std::ranges::all_of(node.inputs, is_earlier) ||
        !fits_its_inputs(model, node)) {
      throw Error("node '{}' does not fit its inputs", node.name);
    }
    for (const TensorSpec& spec : tensor_specs(model, node)) validate_tensor(model, spec);
  }
  for (const Output& output : model.outputs) {
    if (output.node < 0 || output.node >= count)
      throw Error("output '{}' has no node", output.name);
  }
}

}  // namespace keima
