#include "net/graph/growth.h"

#include <algorithm>
#include <span>

#include "net/features/codec.h"
#include "net/graph/blocks.h"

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

// A network of a design that holds the old one, with the same outputs.
Model carried_over(const Model& network, const Design& design, uint64_t seed) {
  Model larger = make_network(design, seed);
  for (const Node& node : larger.nodes) {
    if (node_named(network, node.name) == nullptr) {
      // A block then passes its input on. Where a ReLU follows, one came before it too.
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

}  // namespace

std::optional<Design> design_of(const Model& network) {
  const Node* stem = node_named(network, "stem.conv");
  if (stem == nullptr || std::ranges::count(encoders_for_new_networks(), network.encoder) == 0 ||
      network.decoder != kKeimaOutputs) {
    return std::nullopt;
  }
  Design design{{}, {0, stem->channels}, extra_heads_of(network), network.encoder};
  while (node_named(network, block_name(design.size.blocks + 1) + ".add") != nullptr)
    ++design.size.blocks;
  for (const Architecture architecture : kArchitectures) {
    design.architecture = architecture;
    const Model own = make_network(design, 0);
    if (own.nodes == network.nodes && own.outputs == network.outputs) return design;
  }
  return std::nullopt;
}

std::optional<NetworkSize> growable_size(const Model& network) {
  const std::optional<Design> design = design_of(network);
  if (!design || has_attention(design->architecture)) return std::nullopt;
  return design->size;
}

Model grown(const Model& network, NetworkSize size, uint64_t seed) {
  Design design = design_of(network).value();
  design.size = {std::max(design.size.blocks, size.blocks),
                 std::max(design.size.channels, size.channels)};
  return carried_over(network, design, seed);
}

bool can_take_encoder(const Model& network, std::string_view encoder) {
  return network.encoder == "keima-2" && encoder == kRulesEncoder && design_of(network);
}

Model with_encoder(const Model& network, std::string_view encoder) {
  Design design = design_of(network).value();
  design.encoder = encoder;
  return carried_over(network, design, 0);
}

Model with_heads(const Model& network, const std::vector<HeadShape>& added, uint64_t seed) {
  Design design = design_of(network).value();
  design.extra_heads.insert(design.extra_heads.end(), added.begin(), added.end());
  Model larger = make_network(design, seed);
  for (const auto& [name, tensor] : network.tensors) larger.tensors[name] = tensor;
  larger.metadata = network.metadata;
  larger.notes = network.notes;
  return larger;
}

}  // namespace keima
