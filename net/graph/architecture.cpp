#include "net/graph/architecture.h"

#include <algorithm>
#include <optional>
#include <string>

#include "net/features/codec.h"
#include "net/graph/blocks.h"

namespace keima {
namespace {

// Small last layers start the policy flat and the value even.
constexpr float kOutputGain = 0.1F;

int stem(ModelBuilder& net, int planes, int globals, int channels) {
  // Zero weights stay zero for a rule that training never shows, so it cannot disturb play.
  const int bias = net.linear("stem.globals", globals, channels, 0);
  const int conv = net.conv("stem.conv", planes, channels, 3);
  return norm_relu(net, "stem", net.broadcast("stem.broadcast", conv, bias));
}

// Those that the decoder reads.
std::vector<HeadShape> playing_heads() {
  return {{"policy", HeadLayout::moves},
          {"value", HeadLayout::vector, 3},
          {"score", HeadLayout::vector},
          {"ownership", HeadLayout::points}};
}

// With `globals`, the komi and the rules reach the lead without a way through the trunk.
void add_heads(ModelBuilder& net, int trunk, std::optional<int> globals, int channels,
               const std::vector<HeadShape>& heads) {
  const int width = std::clamp(channels / 32 * 16, 16, 64);

  const int value = norm_relu(net, "value", net.conv("value.conv", trunk, width, 1));
  const int pooled = net.pool("value.pool", value);
  int summed = net.linear("value.hidden", pooled, 4 * width);
  if (globals)
    summed = net.add("value.sum", net.linear("value.globals", *globals, 4 * width, 0), summed);
  const int hidden = net.relu("value.hidden.relu", summed);

  const int bias = net.linear("policy.pooled", hidden, width, 0.3F);
  const int conv = net.conv("policy.conv", trunk, width, 1);
  const int policy = norm_relu(net, "policy", net.broadcast("policy.broadcast", conv, bias));

  const auto vector_output = [&](const std::string& name, int size) {
    net.output(name, net.linear(name + ".out", hidden, size, kOutputGain));
  };
  for (const HeadShape& head : heads) {
    if (!head.is_spatial()) {
      vector_output(head.name, head.channels);
      continue;
    }
    const bool is_over_moves = head.layout == HeadLayout::moves;
    const int features = is_over_moves ? policy : value;
    net.output(head.name, net.conv(head.name + ".out", features, 1, 1, kOutputGain));
    if (is_over_moves) vector_output(head.pass_output(), 1);
  }
}

}  // namespace

std::vector<std::string> architecture_names() {
  return {"residual", "nested", "hybrid", "transformer"};
}

Model make_network(const Design& design, uint64_t seed) {
  const auto [blocks, channels] = design.size;
  const Encoder& encoder = encoder_named(design.encoder);
  ModelBuilder net(seed);
  const int planes = net.planes(encoder.plane_count());
  const int globals = net.globals(encoder.global_count());
  int trunk = stem(net, planes, globals, channels);
  for (int number = 1; number <= blocks; ++number)
    trunk = add_block(net, design.architecture, number, trunk);
  std::vector<HeadShape> heads = playing_heads();
  heads.insert(heads.end(), design.extra_heads.begin(), design.extra_heads.end());
  add_heads(net, trunk, encoder.shows_scoring_rules() ? std::optional(globals) : std::nullopt,
            channels, heads);

  Model model = net.model();
  model.encoder = design.encoder;
  model.decoder = kKeimaOutputs;
  model.notes = {{"blocks", std::to_string(blocks)}, {"channels", std::to_string(channels)}};
  return model;
}

std::vector<HeadShape> heads_of(const Model& model) {
  std::vector<HeadShape> heads;
  for (const auto& [name, node] : model.outputs) {
    HeadShape head = {name, HeadLayout::vector, model.nodes[node].channels};
    if (model.is_spatial(node))
      head.layout = model.has_output(head.pass_output()) ? HeadLayout::moves : HeadLayout::points;
    heads.push_back(head);
  }
  for (const HeadShape& head : std::vector(heads)) {
    if (head.layout != HeadLayout::moves) continue;
    std::erase_if(heads, [&](const HeadShape& other) { return other.name == head.pass_output(); });
  }
  return heads;
}

std::vector<HeadShape> extra_heads_of(const Model& model) {
  std::vector<HeadShape> heads = heads_of(model);
  for (const HeadShape& head : playing_heads()) std::erase(heads, head);
  return heads;
}

}  // namespace keima
