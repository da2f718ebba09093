#include "net/graph/architecture.h"

#include <algorithm>
#include <string>

#include "net/features/codec.h"
#include "net/graph/model_builder.h"

namespace keima {
namespace {

// Small last layers start the policy flat and the value even.
constexpr float kOutputGain = 0.1F;

int norm_relu(ModelBuilder& net, const std::string& name, int input) {
  return net.relu(name + ".relu", net.norm(name + ".norm", input));
}

int stem(ModelBuilder& net, const Encoder& encoder, int channels) {
  const int planes = net.planes(encoder.plane_count());
  const int globals = net.globals(encoder.global_count());
  // Zero weights stay zero for a rule that training never shows, so it cannot disturb play.
  const int bias = net.linear("stem.globals", globals, channels, 0);
  const int conv = net.conv("stem.conv", planes, channels, 3);
  return norm_relu(net, "stem", net.broadcast("stem.broadcast", conv, bias));
}

int residual_block(ModelBuilder& net, const std::string& name, int input, int channels,
                   bool pooling) {
  const int inner = norm_relu(net, name + ".a", net.conv(name + ".a.conv", input, channels, 3));
  int branch = 0;
  if (pooling) {
    const int bias = net.linear(name + ".pooled", net.pool(name + ".pool", inner), channels, 0.3F);
    branch =
        net.broadcast(name + ".broadcast", net.conv(name + ".b.conv", inner, channels, 3), bias);
  } else {
    branch = net.conv(name + ".b.conv", inner, channels, 3);
  }
  branch = net.norm(name + ".b.norm", branch, 0.5F);
  return net.relu(name + ".relu", net.add(name + ".add", branch, input));
}

// Those that the decoder reads.
std::vector<HeadShape> playing_heads() {
  return {{"policy", HeadLayout::moves},
          {"value", HeadLayout::vector, 3},
          {"score", HeadLayout::vector},
          {"ownership", HeadLayout::points}};
}

void add_heads(ModelBuilder& net, int trunk, int channels, const std::vector<HeadShape>& heads) {
  const int width = std::clamp(channels / 32 * 16, 16, 64);

  const int value = norm_relu(net, "value", net.conv("value.conv", trunk, width, 1));
  const int pooled = net.pool("value.pool", value);
  const int hidden = net.relu("value.hidden.relu", net.linear("value.hidden", pooled, 4 * width));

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

Model make_residual_network(int blocks, int channels, uint64_t seed,
                            const std::vector<HeadShape>& extra_heads, std::string_view encoder) {
  ModelBuilder net(seed);
  int trunk = stem(net, encoder_named(encoder), channels);
  for (int block = 1; block <= blocks; ++block) {
    trunk = residual_block(net, "block" + std::to_string(block), trunk, channels, block % 3 == 2);
  }
  std::vector<HeadShape> heads = playing_heads();
  heads.insert(heads.end(), extra_heads.begin(), extra_heads.end());
  add_heads(net, trunk, channels, heads);

  Model model = net.model();
  model.encoder = encoder;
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
