#include "tests/net/cpu/cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/random.h"
#include "net/graph/architecture.h"
#include "net/graph/model_builder.h"
#include "tests/net/reference/reference.h"

namespace keima {
namespace {

Case make_case(std::string name, Model model, int width = 7, int height = 6, int rows = 2) {
  validate(model);
  InputRows input = random_rows(model, width, height, rows, 1);
  return {std::move(name), std::move(model), std::move(input)};
}

Model residual_network(int blocks, int channels) {
  return with_random_tensors(make_residual_network(blocks, channels, 1), 2);
}

std::vector<float>& weights(Model& model, const std::string& layer) {
  return model.tensors.at(layer + ".weight").values;
}

Model scaled(Model model, float first, float second) {
  for (float& weight : weights(model, "first")) weight *= first;
  for (float& weight : weights(model, "second")) weight *= second;
  return model;
}

// Every channel is alike, so each transformed input is parallel to each filter.
Model aligned(int channels, float sign) {
  Model model = two_convolutions(channels);
  std::ranges::fill(weights(model, "first"), 1.0F);
  std::ranges::fill(weights(model, "second"), sign);
  return model;
}

// One weight is the whole length of its filter, so it is the int16 range that limits it.
Model one_weight_a_filter(int channels) {
  Model model = scaled(two_convolutions(channels), 1, 0);
  for (int c = 0; c < channels; ++c) weights(model, "second")[(c * channels + c) * 9 + c % 9] = 1;
  return model;
}

// Adds nodes of every kind, each reading whichever earlier values fit.
class RandomGraph {
 public:
  explicit RandomGraph(uint64_t seed) : random_(seed), net_(seed) {}

  Model build() {
    net_.planes(random_.chance(0.5) ? kWidth : 32);
    net_.globals(kWidth);
    while (size() < 24) add_node(fmt::format("n{}", size()));
    for (int node = 0; node < size(); ++node) {
      if (node >= size() - 3 || random_.chance(0.1)) net_.output(fmt::format("out{}", node), node);
    }
    return with_random_tensors(net_.model(), random_.next());
  }

 private:
  // Layers are this wide or twice it, so that a pool's result can meet other values.
  static constexpr int kWidth = 5;

  int size() const { return static_cast<int>(net_.model().nodes.size()); }
  int channels(int node) const { return net_.model().nodes[node].channels; }
  bool spatial(int node) const { return net_.model().is_spatial(node); }
  int any_node() { return static_cast<int>(random_.below(size())); }

  void add_node(const std::string& name) {
    const int a = random_.chance(0.6) ? size() - 1 : any_node();
    const int b = any_node();
    const int width = random_.chance(0.5) ? kWidth : 2 * kWidth;
    if (random_.chance(0.25)) return add_rarer_node(name, a, b);
    if (channels(a) == channels(b) && spatial(a) == spatial(b)) {
      random_.chance(0.5) ? net_.add(name, a, b) : net_.add(name, b, a);
    } else if (channels(a) == channels(b)) {
      spatial(a) ? net_.broadcast(name, a, b) : net_.broadcast(name, b, a);
    } else if (random_.chance(0.25)) {
      net_.relu(name, a);
    } else if (!spatial(a)) {
      net_.linear(name, a, width);
    } else if (random_.chance(0.5)) {
      net_.conv(name, a, width, random_.chance(0.7) ? 3 : 1);
    } else {
      random_.chance(0.5) ? net_.norm(name, a) : net_.pool(name, a);
    }
  }

  void add_rarer_node(const std::string& name, int a, int b) {
    Node node{name, random_.chance(0.5) ? Op::mish : Op::silu, {a}, channels(a)};
    if (channels(a) == channels(b) && spatial(a) == spatial(b)) {
      node.op = Op::multiply;
      node.inputs.push_back(b);
    } else if (spatial(a) && random_.chance(0.6)) {
      constexpr std::array kOps = {Op::rms_norm, Op::board_rms_norm, Op::sized_pool, Op::mean_pool};
      node.op = kOps[random_.below(kOps.size())];
      node.channels *= is_pool(node.op) ? 3 : 1;
      node.bias = is_rms_norm(node.op) && random_.chance(0.5);
      node.epsilon = 0.1F;
    }
    net_.push(node);
  }

  Random random_;
  ModelBuilder net_;
};

}  // namespace

Model transformer(int channels, AttentionShape shape) {
  ModelBuilder net(1);
  const int planes = net.planes(22);
  const int bias = net.linear("bias", net.globals(1), channels);
  const int stem = net.broadcast("stem", net.conv("input", planes, channels, 5), bias);
  const auto after = [&](const std::string& name, Op op, int input) {
    return net.push({.name = name,
                     .op = op,
                     .inputs = {input},
                     .channels = net.model().nodes[input].channels,
                     .epsilon = 1e-6F});
  };
  const int normal = after("norm", Op::rms_norm, stem);
  const int queries = net.conv("queries", normal, shape.heads * shape.key_width, 1);
  const int keys = net.conv("keys", normal, shape.key_heads * shape.key_width, 1);
  const int values = net.conv("values", normal, shape.key_heads * shape.value_width, 1);
  const int mixed = net.push({.name = "attention",
                              .op = Op::attention,
                              .inputs = {after("queries.rotate", Op::rotate, queries),
                                         after("keys.rotate", Op::rotate, keys), values},
                              .channels = shape.heads * shape.value_width,
                              .heads = shape.heads});
  const int trunk = net.add("trunk", net.conv("mixed", mixed, channels, 1), stem);
  const int gate = after("silu", Op::silu, net.conv("gate", trunk, 48, 1));
  const int gated = net.push({"gated", Op::multiply, {gate, net.conv("inner", trunk, 48, 1)}, 48});
  net.output("out", after("mish", Op::mish, net.conv("last", gated, channels, 1)));
  return with_random_tensors(net.model(), 2);
}

Model two_convolutions(int channels) {
  ModelBuilder net(3);
  const int planes = net.planes(4);
  net.globals(1);
  const int hidden = net.relu("hidden", net.conv("first", planes, channels, 3));
  net.output("out", net.conv("second", hidden, channels, 3));
  Model model = net.model();
  for (Node& node : model.nodes) {
    if (std::exchange(node.bias, false)) model.tensors.erase(node.name + ".bias");
  }
  return model;
}

Model with_outlying_channel(float factor, bool exposed) {
  constexpr int kChannels = 16;
  Model model = two_convolutions(kChannels);
  std::vector<float>& first = weights(model, "first");
  std::vector<float>& second = weights(model, "second");
  for (size_t i = 0; i < first.size() / kChannels; ++i) first[i] *= factor;
  for (size_t i = 0; i < second.size(); ++i) second[i] /= i / 9 % kChannels == 0 ? factor : 1;
  if (exposed) model.outputs.push_back({"hidden", model.nodes.back().inputs[0]});
  return model;
}

std::vector<Case> board_size_cases() {
  const Model model = residual_network(3, 8);
  std::vector<Case> cases;
  for (const auto& [width, height] :
       {std::pair{2, 2}, {3, 3}, {5, 4}, {2, 25}, {25, 3}, {9, 9}, {13, 13}, {19, 10}, {25, 25}}) {
    cases.push_back(make_case(fmt::format("{}x{}", width, height), model, width, height));
  }
  return cases;
}

std::vector<Case> channel_count_cases() {
  std::vector<Case> cases;
  for (const int channels : {1, 7, 17, 32, 47, 64, 100}) {
    const Model model = residual_network(channels < 64 ? 3 : 1, channels);
    for (const int width : {4, 6}) {  // One for each tile size.
      cases.push_back(make_case(fmt::format("{} wide on {}x3", channels, width), model, width, 3));
    }
  }
  return cases;
}

std::vector<Case> large_tile_cases() {
  const Model model = with_random_tensors(two_convolutions(64), 2);
  std::vector<Case> cases;
  // Tiles overhang on both sides, on one, and on neither.
  for (const auto& [width, height] : {std::pair{13, 14}, {19, 15}, {15, 13}, {15, 15}}) {
    cases.push_back(make_case(fmt::format("{}x{}", width, height), model, width, height, 2));
  }
  return cases;
}

std::vector<Case> attention_cases() {
  // Its queries are so long that most weights underflow.
  Model peaked = transformer(16, {1, 1, 16, 16});
  for (float& weight : weights(peaked, "values")) weight *= 1e-3F;
  for (float& weight : weights(peaked, "queries")) weight *= 30;
  Model flat = transformer(16, {2, 1, 16, 16});
  std::ranges::fill(weights(flat, "queries"), 0.0F);
  std::ranges::fill(weights(flat, "values"), 1.0F);
  return {make_case("whole blocks", transformer(48, {2, 2, 32, 16}), 9, 9),
          make_case("shared heads", transformer(64, {6, 2, 16, 48}), 7, 5),
          make_case("narrow heads", transformer(20, {3, 3, 6, 5}), 2, 2),
          make_case("odd heads", transformer(50, {4, 2, 18, 33}), 25, 3),
          make_case("peaked", peaked, 6, 6),
          make_case("flat, with the largest sums", flat, 25, 25, 1)};
}

std::vector<Case> graph_cases() {
  std::vector<Case> cases(100);
  for (int seed = 0; seed < cases.size(); ++seed) {
    const Model model = RandomGraph(seed).build();
    cases[seed] = make_case(fmt::format("graph {}", seed), model, 3 + seed % 3, 4, 1 + seed % 4);
  }
  return cases;
}

std::vector<Case> extreme_weight_cases() {
  const Model plain = two_convolutions(20);
  const std::vector<std::pair<std::string, Model>> models = {
      {"huge activations", scaled(plain, 1e30F, 1e-30F)},
      {"squares just too large", scaled(plain, 1e18F, 1)},
      {"tiny activations", scaled(plain, 1e-25F, 1e25F)},
      {"squares just too small", scaled(plain, 1e-11F, 1)},
      {"zero activations", scaled(plain, 0, 1)},
      {"zero filters", scaled(plain, 1, 0)},
      {"largest sums", aligned(64, 1)},
      {"most negative sums", aligned(64, -1)},
      {"largest sums of a wide layer", aligned(96, 1)},
      {"one weight a filter", one_weight_a_filter(20)},
      {"an outlying channel", with_outlying_channel(1e4F, false)},
      {"an outlying output", with_outlying_channel(1e4F, true)},
      {"an outlier too far to equalise", with_outlying_channel(1e12F, false)}};
  std::vector<Case> cases;
  for (const auto& [name, model] : models) {
    for (const int size : {6, 7}) {  // One for each tile size.
      cases.push_back(make_case(fmt::format("{} on size {}", name, size), model, size, size, 1));
    }
  }
  return cases;
}

}  // namespace keima
