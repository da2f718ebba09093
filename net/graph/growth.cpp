#include "net/graph/growth.h"

#include <algorithm>
#include <span>

#include "net/features/codec.h"
#include "net/graph/architecture.h"

namespace keima {
namespace {

const Node* node_named(const Model& network, const std::string& name) {
  const auto found = std::ranges::find(network.nodes, name, &Node::name);
  return found == network.nodes.end() ? nullptr : &*found;
}

// The old outputs keep their weights, and give the new inputs none. A pooled input has `parts`
// runs of channels, each of which has grown.
void copy_layer(const Tensor& from, size_t parts, Tensor& to) {
  const size_t old_run = from.values.size() / from.shape[0] / parts;
  const size_t new_run = to.values.size() / to.shape[0] / parts;
  for (size_t run = 0; run < from.shape[0] * parts; ++run) {
    const std::span target = std::span(to.values).subspan(run * new_run, new_run);
    std::ranges::fill(target, 0.0F);
    std::ranges::copy(std::span(from.values).subspan(run * old_run, old_run), target.begin());
  }
}

}  // namespace

std::optional<NetworkSize> residual_size(const Model& network) {
  const Node* stem = node_named(network, "stem.conv");
  if (stem == nullptr || std::ranges::count(encoders_for_new_networks(), network.encoder) == 0)
    return std::nullopt;
  const auto blocks = static_cast<int>(std::ranges::count(network.nodes, Op::add, &Node::op));
  const Model own =
      make_residual_network(blocks, stem->channels, 0, extra_heads_of(network), network.encoder);
  if (own.nodes != network.nodes || own.outputs != network.outputs ||
      own.decoder != network.decoder) {
    return std::nullopt;
  }
  return NetworkSize{blocks, stem->channels};
}

Model grown(const Model& network, NetworkSize size, uint64_t seed) {
  const NetworkSize old = residual_size(network).value();
  Model larger = make_residual_network(std::max(old.blocks, size.blocks),
                                       std::max(old.channels, size.channels), seed,
                                       extra_heads_of(network), network.encoder);
  for (const Node& node : larger.nodes) {
    if (node_named(network, node.name) == nullptr) {
      // A block then passes its input on, which a ReLU has already made positive.
      if (node.op == Op::add)
        std::ranges::fill(larger.tensor(larger.nodes[node.inputs[0]], "weight").values, 0.0F);
      continue;
    }
    for (const TensorSpec& spec : tensor_specs(larger, node)) {
      const bool is_pooled = spec.shape.size() > 1 && larger.nodes[node.inputs[0]].op == Op::pool;
      copy_layer(network.tensors.at(spec.name), is_pooled ? 2 : 1, larger.tensors.at(spec.name));
    }
  }
  larger.metadata = network.metadata;
  larger.notes.insert(network.notes.begin(), network.notes.end());
  return larger;
}

Model with_heads(const Model& network, const std::vector<HeadShape>& added, uint64_t seed) {
  const NetworkSize size = residual_size(network).value();
  std::vector<HeadShape> heads = extra_heads_of(network);
  heads.insert(heads.end(), added.begin(), added.end());
  Model larger = make_residual_network(size.blocks, size.channels, seed, heads, network.encoder);
  for (const auto& [name, tensor] : network.tensors) larger.tensors[name] = tensor;
  larger.metadata = network.metadata;
  larger.notes = network.notes;
  return larger;
}

}  // namespace keima
