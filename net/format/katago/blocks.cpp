#include "net/format/katago/blocks.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace keima::katago {
namespace {

constexpr int kDeepestNesting = 8;

}  // namespace

void Blocks::expect_width(int node, int channels) const {
  if (layers_.width(node) != channels)
    throw Error("it gives {} channels where {} are needed", layers_.width(node), channels);
}

int Blocks::stack(const std::string& name, int input, int count) {
  if (std::ranges::count(name, '.') > kDeepestNesting)
    throw Error("its blocks are nested too deeply");
  for (int index = 1; index <= count; ++index) {
    const std::string block = fmt::format("{}block{}", name, index);
    const std::string kind = tokens_.word();
    layers_.read_name();
    const int change = branch(kind, block, input);
    expect_width(change, layers_.width(input));
    input = layers_.add({block + ".add", Op::add, {change, input}, layers_.width(input)});
  }
  return input;
}

int Blocks::branch(const std::string& kind, const std::string& name, int input) {
  if (kind == "ordinary_block") return two_convolutions(name, input, false);
  if (kind == "gpool_block") return two_convolutions(name, input, true);
  if (kind == "nested_bottleneck_block") return bottleneck(name, input);
  if (kind == "transformer_attention_block") return attention(name, input);
  if (kind == "transformer_ffn_block") return feed_forward(name, input);
  throw NewerFormatError("Keima cannot run a block of the kind '{}'", shown(kind));
}

int Blocks::norm_and_activation(const std::string& name, int input) {
  return layers_.activation(name + ".activation", layers_.norm(name + ".norm", input));
}

int Blocks::pooled(const std::string& name, int input, Op pool) {
  const int features = norm_and_activation(name, layers_.conv(name + ".conv", input));
  return layers_.add({name + ".pool", pool, {features}, 3 * layers_.width(features)});
}

int Blocks::with_board_bias(const std::string& name, int spatial, int vector) {
  const int bias = layers_.matrix(name + ".bias", vector);
  expect_width(bias, layers_.width(spatial));
  return layers_.add({name + ".broadcast", Op::broadcast, {spatial, bias}, layers_.width(bias)});
}

int Blocks::two_convolutions(const std::string& name, int input, bool pools) {
  const int active = norm_and_activation(name + ".a", input);
  int middle = layers_.conv(name + ".a.conv", active);
  if (pools)
    middle =
        with_board_bias(name + ".board", middle, pooled(name + ".board", active, Op::sized_pool));
  return layers_.conv(name + ".b.conv", norm_and_activation(name + ".b", middle));
}

int Blocks::bottleneck(const std::string& name, int input) {
  const int count = tokens_.whole("the number of blocks", 1, kMaxNodes);
  const int narrow = layers_.conv(name + ".in.conv", norm_and_activation(name + ".in", input));
  return layers_.conv(name + ".out.conv",
                      norm_and_activation(name + ".out", stack(name + ".", narrow, count)));
}

std::vector<float> Blocks::rotary_frequencies(const AttentionShape& shape, bool learnt) {
  if (shape.key_width % 2 != 0) throw Error("rotary positions need heads of even width");
  const int pairs = shape.key_width / 2;
  layers_.read_name();
  if (learnt) {
    for (const int size : {shape.key_heads, pairs, 2}) tokens_.whole("a dimension", size, size);
    return tokens_.floats(shape.key_heads * shape.key_width);
  }
  // The first half of the pairs turn with the row, and the rest with the column.
  const float base = tokens_.positive("theta");
  std::vector<float> frequencies(shape.key_heads * shape.key_width);
  for (int index = 0; index < shape.key_heads * pairs; ++index) {
    const bool by_row = index % pairs < pairs / 2;
    const int rank = index % pairs - (by_row ? 0 : pairs / 2);
    frequencies[2 * index + (by_row ? 1 : 0)] =
        static_cast<float>(std::pow(base, -2.0 * rank / pairs));
  }
  return frequencies;
}

// A head of queries turns as its keys do.
int Blocks::rotated(const std::string& name, int input, const std::vector<float>& frequencies,
                    int width) {
  const int channels = layers_.width(input);
  const int sharers = channels / static_cast<int>(frequencies.size());
  Tensor own{{channels / 2, 2}, std::vector<float>(channels)};
  for (int c = 0; c < channels; ++c)
    own.values[c] = frequencies[c / width / sharers * width + c % width];
  return layers_.with_tensor(layers_.add({name, Op::rotate, {input}, channels}), "frequencies",
                             std::move(own));
}

int Blocks::attention(const std::string& name, int input) {
  AttentionShape shape;
  shape.heads = tokens_.whole("the number of heads", 1, kMaxChannels);
  shape.key_heads = tokens_.whole("the number of key heads", 1, shape.heads);
  shape.key_width = tokens_.whole("the width of a key", 1, kMaxChannels);
  shape.value_width = tokens_.whole("the width of a value", 1, kMaxChannels);
  if (shape.heads % shape.key_heads != 0) throw Error("its heads cannot share their keys evenly");
  const bool rotates = tokens_.whole("the flag for rotary positions", 0, 1) != 0;
  const bool learnt = tokens_.whole("the flag for learnt positions", 0, 1) != 0;

  const int normal = layers_.transformer_norm(name + ".norm", input);
  const auto project = [&](const char* part, int channels) {
    const int node = layers_.matrix(name + part, normal);
    expect_width(node, channels);
    return node;
  };
  const int queries = project(".queries", shape.heads * shape.key_width);
  const int keys = project(".keys", shape.key_heads * shape.key_width);
  const int values = project(".values", shape.key_heads * shape.value_width);
  // The file has the last matrix before the positions, which the graph needs first.
  const int channels = shape.heads * shape.value_width;
  Tensor last = layers_.read_matrix(channels, 1);
  Node node{name + ".attention", Op::attention, {queries, keys, values}, channels};
  node.heads = shape.heads;
  if (rotates) {
    const std::vector<float> frequencies = rotary_frequencies(shape, learnt);
    node.inputs[0] = rotated(name + ".queries.rotate", queries, frequencies, shape.key_width);
    node.inputs[1] = rotated(name + ".keys.rotate", keys, frequencies, shape.key_width);
  }
  return layers_.add_matrix(name + ".out", layers_.add(node), std::move(last));
}

int Blocks::feed_forward(const std::string& name, int input) {
  tokens_.whole("the number of inputs", layers_.width(input), layers_.width(input));
  const int channels = tokens_.whole("the inner width", 1, kMaxChannels);
  if (tokens_.whole("the flag for SwiGLU", 0, 1) == 0)
    throw NewerFormatError("Keima cannot run a feed-forward block without SwiGLU");
  const int normal = layers_.transformer_norm(name + ".norm", input);
  const int gate = layers_.matrix(name + ".gate", normal);
  expect_width(gate, channels);
  const int opening = layers_.add({name + ".silu", Op::silu, {gate}, channels});
  const int inner = layers_.matrix(name + ".inner", normal);
  expect_width(inner, channels);
  return layers_.matrix(
      name + ".out", layers_.add({name + ".multiply", Op::multiply, {opening, inner}, channels}));
}

}  // namespace keima::katago
