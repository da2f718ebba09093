#include "net/graph/blocks.h"

#include <algorithm>
#include <cmath>

namespace keima {
namespace {

// A branch starts small, so that a deep trunk starts near the identity.
constexpr float kNormalisedBranchGain = 0.5F;
constexpr float kBranchGain = 0.25F;
constexpr float kPoolGain = 0.3F;
// For a layer whose input has not been through a ReLU.
constexpr float kLinearGain = 0.7071F;
constexpr int kHeadWidth = 32;
constexpr int kChannelsPerHead = 48;
// From one point to the next, the slowest pair of channels turns by about its reciprocal.
constexpr double kRotaryBase = 30;

int residual_block(ModelBuilder& net, const std::string& name, int input, bool pooling) {
  const int channels = net.width(input);
  const int inner = norm_relu(net, name + ".a", net.conv(name + ".a.conv", input, channels, 3));
  const int bias =
      pooling ? net.linear(name + ".pooled", net.pool(name + ".pool", inner), channels, kPoolGain)
              : 0;
  int branch = net.conv(name + ".b.conv", inner, channels, 3);
  if (pooling) branch = net.broadcast(name + ".broadcast", branch, bias);
  branch = net.norm(name + ".b.norm", branch, kNormalisedBranchGain);
  return net.relu(name + ".relu", net.add(name + ".add", branch, input));
}

// No ReLU lies on the trunk itself, so its channels can hold either sign.
int nested_block(ModelBuilder& net, const std::string& name, int input, bool pooling) {
  const int channels = net.width(input);
  int inner =
      norm_relu(net, name + ".down", net.conv(name + ".down.conv", input, (channels + 1) / 2, 1));
  inner = residual_block(net, name + ".first", inner, pooling);
  inner = residual_block(net, name + ".second", inner, /*pooling=*/false);
  const int branch = net.conv(name + ".up.conv", inner, channels, 1);
  return net.add(name + ".add", net.norm(name + ".up.norm", branch, kNormalisedBranchGain), input);
}

int rms_norm(ModelBuilder& net, const std::string& name, int input) {
  Node node{name, Op::rms_norm, {input}, net.width(input)};
  node.epsilon = kNormEpsilon;
  return net.push(node);
}

// In each head, the pairs of channels turn with the column and the row by turns, ever more slowly.
int rotated(ModelBuilder& net, const std::string& name, int input) {
  const int node = net.push({name, Op::rotate, {input}, net.width(input)});
  std::vector<float>& frequencies = net.tensor(node, "frequencies").values;
  constexpr int kSpeeds = kHeadWidth / 4;
  for (size_t pair = 0; pair < frequencies.size() / 2; ++pair) {
    const size_t rank = pair / 2 % kSpeeds;
    frequencies[2 * pair + pair % 2] =
        static_cast<float>(std::pow(kRotaryBase, -static_cast<double>(rank) / kSpeeds));
  }
  return node;
}

int self_attention(ModelBuilder& net, const std::string& name, int input) {
  const int channels = net.width(input);
  const int heads = std::max(1, channels / kChannelsPerHead);
  const int normal = rms_norm(net, name + ".norm", input);
  const auto project = [&](const char* part) {
    return net.conv(name + part, normal, heads * kHeadWidth, 1, kLinearGain);
  };
  const int queries = rotated(net, name + ".queries.rotate", project(".queries"));
  const int keys = rotated(net, name + ".keys.rotate", project(".keys"));
  Node node{name, Op::attention, {queries, keys, project(".values")}, heads * kHeadWidth};
  node.heads = heads;
  return net.conv(name + ".out", net.push(node), channels, 1, kBranchGain);
}

// SwiGLU: Shazeer, "GLU variants improve transformer" (2020).
int feed_forward(ModelBuilder& net, const std::string& name, int input) {
  const int channels = net.width(input);
  const int width = 2 * channels;
  const int normal = rms_norm(net, name + ".norm", input);
  const int gate = net.conv(name + ".gate", normal, width, 1, kLinearGain);
  const int opening = net.push({name + ".silu", Op::silu, {gate}, width});
  const int inner = net.conv(name + ".inner", normal, width, 1, kLinearGain);
  const int product = net.push({name + ".multiply", Op::multiply, {opening, inner}, width});
  return net.conv(name + ".out", product, channels, 1, kBranchGain);
}

int transformer_block(ModelBuilder& net, const std::string& name, int input) {
  const int mixed =
      net.add(name + ".attention.add", self_attention(net, name + ".attention", input), input);
  return net.add(name + ".add", feed_forward(net, name + ".feed", mixed), mixed);
}

}  // namespace

int norm_relu(ModelBuilder& net, const std::string& name, int input) {
  return net.relu(name + ".relu", net.norm(name + ".norm", input));
}

int add_block(ModelBuilder& net, Architecture architecture, int number, int input) {
  const std::string name = block_name(number);
  if (architecture == Architecture::residual)
    return residual_block(net, name, input, number % 3 == 2);
  const bool attends = architecture == Architecture::transformer ||
                       (architecture == Architecture::hybrid && number % 3 == 0);
  return attends ? transformer_block(net, name, input)
                 : nested_block(net, name, input, number % 2 == 0);
}

}  // namespace keima
