#include "net/format/katago/layers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"

namespace keima::katago {
namespace {

constexpr int kFirstWithNamedActivations = 11;
constexpr int kLargestKernel = 99;

}  // namespace

int Layers::add(Node node) {
  if (model_.nodes.size() == kMaxNodes) throw Error("it has over {} layers", kMaxNodes);
  model_.nodes.push_back(std::move(node));
  return static_cast<int>(model_.nodes.size()) - 1;
}

int Layers::with_tensor(int node, std::string_view part, Tensor tensor) {
  model_.tensors[fmt::format("{}.{}", model_.nodes[node].name, part)] = std::move(tensor);
  return node;
}

void Layers::expect_width(int node) {
  tokens_.whole("the number of inputs", width(node), width(node));
}

// The file has [taps, inputs, outputs].
Tensor Layers::read_weight(int inputs, int outputs, int kernel) {
  constexpr int64_t kRun = 16;  // Outputs that are moved together, as one cache line holds them.
  const int64_t taps = std::max(kernel * kernel, 1);
  const std::vector<float> stored = tokens_.floats(taps * inputs * outputs);
  Tensor weight{{outputs, inputs}, std::vector<float>(stored.size())};
  if (kernel > 0) weight.shape.resize(4, kernel);
  float* to = weight.values.data();
  for (int64_t first = 0; first < outputs; first += kRun) {
    const int64_t end = std::min<int64_t>(first + kRun, outputs);
    for (int64_t input = 0; input < inputs; ++input) {
      for (int64_t tap = 0; tap < taps; ++tap) {
        const float* from = &stored[(tap * inputs + input) * outputs];
        for (int64_t output = first; output < end; ++output)
          to[(output * inputs + input) * taps + tap] = from[output];
      }
    }
  }
  return weight;
}

int Layers::conv(const std::string& name, int input) {
  read_name();
  const int height = tokens_.whole("the kernel's height", 1, kLargestKernel);
  const int kernel = tokens_.whole("the kernel's width", 1, kLargestKernel);
  expect_width(input);
  const int outputs = read_channels("the number of outputs");
  for (int axis = 0; axis < 2; ++axis) tokens_.whole("the dilation", 1, 1);
  const int largest = model_.nodes[input].op == Op::planes ? 5 : 3;
  if (kernel != height || kernel % 2 == 0 || kernel > largest)
    throw NewerFormatError("Keima cannot run a {}x{} convolution there", kernel, height);
  const int node = add({name, Op::conv, {input}, outputs, kernel});
  return with_tensor(node, "weight", read_weight(width(input), outputs, kernel));
}

int Layers::matrix(const std::string& name, int input) {
  return add_matrix(name, input, read_matrix(width(input), model_.is_spatial(input) ? 1 : 0));
}

Tensor Layers::read_matrix(int inputs, int kernel) {
  read_name();
  tokens_.whole("the number of inputs", inputs, inputs);
  return read_weight(inputs, read_channels("the number of outputs"), kernel);
}

int Layers::add_matrix(const std::string& name, int input, Tensor weight) {
  const bool spatial = model_.is_spatial(input);
  const auto outputs = static_cast<int>(weight.shape[0]);
  const int node = add({name, spatial ? Op::conv : Op::linear, {input}, outputs, spatial ? 1 : 0});
  return with_tensor(node, "weight", std::move(weight));
}

int Layers::with_bias(int layer) {
  read_name();
  expect_width(layer);
  model_.nodes[layer].bias = true;
  return with_tensor(layer, "bias", read_vector(width(layer)));
}

// The weight takes up the difference between the file's epsilon and ours.
int Layers::norm(const std::string& name, int input) {
  read_name();
  expect_width(input);
  const int channels = width(input);
  const float epsilon = tokens_.positive("epsilon");
  const bool has_weight = tokens_.whole("the flag for a scale", 0, 1) != 0;
  const bool has_bias = tokens_.whole("the flag for a bias", 0, 1) != 0;
  const Tensor mean = read_vector(channels);
  const Tensor variance = read_vector(channels);
  Tensor weight =
      has_weight ? read_vector(channels) : Tensor{{channels}, std::vector<float>(channels, 1)};
  const Tensor bias =
      has_bias ? read_vector(channels) : Tensor{{channels}, std::vector<float>(channels)};
  for (int c = 0; c < channels; ++c)
    weight.values[c] *=
        std::sqrt((variance.values[c] + kNormEpsilon) / (variance.values[c] + epsilon));
  const int node = add({name, Op::norm, {input}, channels});
  with_tensor(node, "mean", mean);
  with_tensor(node, "variance", variance);
  with_tensor(node, "weight", weight);
  return with_tensor(node, "bias", bias);
}

int Layers::activation(const std::string& name, int input) {
  read_name();
  const std::string kind =
      version_ >= kFirstWithNamedActivations ? tokens_.word() : "ACTIVATION_RELU";
  if (kind == "ACTIVATION_IDENTITY") return input;
  for (const auto& [word, op] : {std::pair{"ACTIVATION_RELU", Op::relu},
                                 {"ACTIVATION_MISH", Op::mish},
                                 {"ACTIVATION_SILU", Op::silu}}) {
    if (kind == word) return add({name, op, {input}, width(input)});
  }
  throw NewerFormatError("Keima cannot run the activation '{}'", shown(kind));
}

int Layers::transformer_norm(const std::string& name, int input) {
  read_name();
  expect_width(input);
  Node node{name, Op::rms_norm, {input}, width(input)};
  node.epsilon = tokens_.positive("epsilon");
  return with_tensor(add(node), "weight", read_vector(node.channels));
}

int Layers::final_rms_norm(const std::string& name, int input) {
  read_name();
  expect_width(input);
  Node node{name, Op::rms_norm, {input}, width(input), 0, true};
  node.epsilon = tokens_.positive("epsilon");
  if (tokens_.whole("the flag for a spatial norm", 0, 1) != 0) node.op = Op::board_rms_norm;
  if (tokens_.whole("the size of a group", 0, kMaxChannels) != 0)
    throw NewerFormatError("Keima cannot run an RMS norm over groups of channels");
  const int index = with_tensor(add(node), "weight", read_vector(node.channels));
  return with_tensor(index, "bias", read_vector(node.channels));
}

int Layers::mix_outputs(int layer, const std::vector<std::vector<float>>& sums) {
  Node& node = model_.nodes[layer];
  if (node.channels != sums[0].size())
    throw Error("it has {} outputs, not {}", node.channels, sums[0].size());
  for (const TensorSpec& spec : tensor_specs(model_, node)) {
    Tensor& tensor = model_.tensors.at(spec.name);
    const size_t size = tensor.values.size() / node.channels;
    std::vector<float> mixed(sums.size() * size);
    for (size_t sum = 0; sum < sums.size(); ++sum) {
      for (size_t i = 0; i < tensor.values.size(); ++i)
        mixed[sum * size + i % size] += sums[sum][i / size] * tensor.values[i];
    }
    tensor.values = std::move(mixed);
    tensor.shape[0] = std::ssize(sums);
  }
  node.channels = static_cast<int>(sums.size());
  return layer;
}

}  // namespace keima::katago
