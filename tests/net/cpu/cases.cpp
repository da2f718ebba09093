#include "tests/net/cpu/cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/random.h"
#include "net/architecture.h"
#include "net/model_builder.h"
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
    net_.planes(random_.chance(0.5) ? kWidth : kMaxPlanes);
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

  Random random_;
  ModelBuilder net_;
};

}  // namespace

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
