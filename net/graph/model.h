#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "net/graph/metadata.h"

namespace keima {

struct Tensor {
  std::vector<int64_t> shape;
  std::vector<float> values;  // Row-major.

  bool operator==(const Tensor&) const = default;
};

using TensorMap = std::map<std::string, Tensor, std::less<>>;

// A value in the graph is spatial (channels at every point) or a vector (channels for the whole
// board). A node's tensors are named "NODE.weight" and so on, and are laid out as PyTorch's.
enum class Op : uint8_t {
  planes,     // The spatial input.
  globals,    // The vector input.
  conv,       // Spatial, zero-padded. weight [out, in, kernel, kernel], and bias [out] if `bias`.
  norm,       // Spatial batch normalisation. weight, bias, mean, variance: each [channels].
  relu,       // Either kind.
  add,        // Two values of one kind and width.
  pool,       // Spatial to vector: every channel's mean, then every channel's maximum.
  linear,     // Vector. weight [out, in], and bias [out] if `bias`.
  broadcast,  // Adds the vector inputs[1] at every point of the spatial inputs[0].
  mish,       // Either kind: x · tanh(log(1 + e^x)).
  silu,       // Either kind: x / (1 + e^-x).
  multiply,   // Two values of one kind and width.
  // These two pool to three figures for each channel, with s = (√points - 14) / 10.
  sized_pool,  // The means, the means times s, and the maxima.
  mean_pool,   // The means, the means times s, and the means times s² - 0.1.
  // These two are spatial: x / √(mean square + epsilon), times weight, plus bias if `bias`.
  rms_norm,        // The mean is over a point's channels.
  board_rms_norm,  // It is over all points too.
  // Spatial rotary positions. At column x and row y, channels 2i and 2i + 1 turn by the angle
  // x · frequencies[i, 0] + y · frequencies[i, 1].
  rotate,
  // Spatial: softmax(queries · keys / √width) · values, between all points, for each of `heads`.
  // The keys and values may have fewer heads, each of which serves a run of the queries' heads.
  attention,
};

constexpr bool is_activation(Op op) { return op == Op::relu || op == Op::mish || op == Op::silu; }
constexpr bool is_pool(Op op) {
  return op == Op::pool || op == Op::sized_pool || op == Op::mean_pool;
}
constexpr bool is_rms_norm(Op op) { return op == Op::rms_norm || op == Op::board_rms_norm; }

constexpr float kMiddleSide = 14;
constexpr float kSideUnit = 10;
constexpr float kSizeSquareOffset = 0.1F;

constexpr float kNormEpsilon = 1e-5F;
constexpr int kMaxChannels = 8192;
constexpr int kMaxNodes = 4096;

struct Node {
  std::string name;
  Op op = Op::planes;
  std::vector<int> inputs;  // Earlier nodes.
  int channels = 0;         // Of the node's value.
  int kernel = 0;           // For conv: 1 or 3, or 5 on the planes.
  bool bias = false;
  int heads = 0;      // For attention.
  float epsilon = 0;  // For the RMS norms.

  bool operator==(const Node&) const = default;
};

struct Output {
  std::string name;
  int node = 0;

  bool operator==(const Output&) const = default;
};

// A network as a plain value, which every back end and the learner run. It fits any board size.
struct Model {
  std::string encoder;  // Names the input features.
  std::string decoder;  // Names the meaning of the outputs.
  std::vector<Node> nodes;
  std::vector<Output> outputs;
  TensorMap tensors;
  Metadata metadata;
  std::map<std::string, std::string> notes;  // Its size and history, for people and tools.

  const Tensor& tensor(const Node& node, std::string_view part) const;
  Tensor& tensor(const Node& node, std::string_view part);
  bool is_spatial(int node) const;
  bool has_output(std::string_view name) const;
  // The index in `outputs`. Throws if there is none of that name.
  int output_index(std::string_view name) const;
  // The same, but it also throws unless the output has this shape.
  int output_index(std::string_view name, bool spatial, int channels) const;
  int input_channels(Op input) const;
  int64_t parameter_count() const;

  bool operator==(const Model&) const = default;
};

struct AttentionShape {
  int heads = 0;
  int key_heads = 0;
  int key_width = 0;  // Of one head, as is the next.
  int value_width = 0;
};

// Of a valid attention node.
AttentionShape attention_shape(const Model& model, const Node& node);

struct TensorSpec {
  std::string name;
  std::vector<int64_t> shape;
  bool trainable = true;  // A normalisation's running statistics are not.
};

std::vector<TensorSpec> tensor_specs(const Model& model, const Node& node);

// Throws an Error that names the node unless the graph is well formed and its tensors are all
// present, rightly shaped and finite. Back ends may assume a valid model.
void validate(const Model& model);

}  // namespace keima
