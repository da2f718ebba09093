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

void heads(ModelBuilder& net, int trunk, int channels, bool reply_head) {
  const int width = std::clamp(channels / 32 * 16, 16, 64);

  const int value = norm_relu(net, "value", net.conv("value.conv", trunk, width, 1));
  const int pooled = net.pool("value.pool", value);
  const int hidden = net.relu("value.hidden.relu", net.linear("value.hidden", pooled, 4 * width));

  const int bias = net.linear("policy.pooled", hidden, width, 0.3F);
  const int conv = net.conv("policy.conv", trunk, width, 1);
  const int policy = norm_relu(net, "policy", net.broadcast("policy.broadcast", conv, bias));

  net.output("policy", net.conv("policy.out", policy, 1, 1, kOutputGain));
  net.output("pass", net.linear("pass.out", hidden, 1, kOutputGain));
  net.output("value", net.linear("value.out", hidden, 3, kOutputGain));
  net.output("score", net.linear("score.out", hidden, 1, kOutputGain));
  net.output("ownership", net.conv("ownership.out", value, 1, 1, kOutputGain));
  if (!reply_head) return;
  net.output("reply", net.conv("reply.out", policy, 1, 1, kOutputGain));
  net.output("reply_pass", net.linear("reply_pass.out", hidden, 1, kOutputGain));
}

}  // namespace

Model make_residual_network(int blocks, int channels, uint64_t seed, bool reply_head,
                            std::string_view encoder) {
  ModelBuilder net(seed);
  int trunk = stem(net, encoder_named(encoder), channels);
  for (int block = 1; block <= blocks; ++block) {
    trunk = residual_block(net, "block" + std::to_string(block), trunk, channels, block % 3 == 2);
  }
  heads(net, trunk, channels, reply_head);

  Model model = net.model();
  model.encoder = encoder;
  model.decoder = kKeimaOutputs;
  model.notes = {{"blocks", std::to_string(blocks)}, {"channels", std::to_string(channels)}};
  return model;
}

}  // namespace keima
