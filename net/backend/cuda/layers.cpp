#include "net/backend/cuda/layers.h"

#include <hwy/base.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "net/backend/packed_planes.h"
#include "net/graph/folding.h"
#include "net/graph/fused_graph.h"

namespace keima::cuda {
namespace {

// So that every offset into the weights fits an int, even if all are fp32 and much is padding.
constexpr int64_t kMaxParameters = int64_t{1} << 28;

int padded(int channels) { return round_up(channels, kChunkChannels); }

bool is_result(const FusedGraph& graph, int value) {
  return std::ranges::count(graph.outputs, value) > 0;
}

bool has_kernel(const Model& model, const FusedGraph& graph, const FusedStep& step) {
  if (step.node == kNoValue || step.multiplier != kNoValue) return false;
  if (step.activation != Activation::none && step.activation != Activation::relu) return false;
  const Node& node = model.nodes[step.node];
  const bool adds_nothing = step.residual == kNoValue && step.broadcast == kNoValue;
  if (is_result(graph, step.output)) {
    return step.kind == StepKind::dense && adds_nothing &&
           std::ranges::count(graph.outputs, step.output) == 1;
  }
  return node.op == Op::planes || node.op == Op::globals || node.op == Op::pool ||
         node.op == Op::linear || (node.op == Op::conv && node.kernel <= 3);
}

std::string obstacle(const Model& model, const FusedGraph& graph) {
  if (model.parameter_count() > kMaxParameters) return "the network is too large";
  for (const FusedStep& step : graph.steps) {
    if (!has_kernel(model, graph, step))
      return fmt::format("it has no kernel for the layer '{}'", model.nodes[step.output].name);
  }
  return "";
}

class Lowering {
 public:
  Lowering(const Model& model, const FusedGraph& graph) : model_(model), graph_(graph) {
    for (const ValueShape& shape : graph.shapes)
      out_.values.push_back({static_cast<size_t>(padded(shape.channels)), shape.spatial});
    for (const int value : graph.outputs) out_.results.push_back(graph.shapes[value]);
    out_.plane_words = static_cast<int>(plane_words(model.input_channels(Op::planes)));
    out_.globals = model.input_channels(Op::globals);
  }

  Layers run() && {
    for (const FusedStep& step : graph_.steps) {
      const Node& node = model_.nodes[step.node];
      if (node.op == Op::planes) unpack(step.node);
      if (node.op == Op::globals) add(Operation::globals, step.node, step.output);
      if (node.op == Op::pool) add_pool(step);
      if (node.op == Op::linear) add_dense(Operation::linear, step);
      if (node.op != Op::conv) continue;
      if (step.kind == StepKind::input_convolution) unpack(node.inputs[0]);
      // The next layer may read an output too, so this gives both. Planning drops what is unused.
      add_convolution(step);
      if (is_result(graph_, step.output)) add_projection(step);
    }
    return std::move(out_);
  }

 private:
  Layer& add(Operation operation, int node_index, int output) {
    const Node& node = model_.nodes[node_index];
    Layer layer = {.step = {}, .output = output};
    layer.step.operation = operation;
    layer.step.channels = node.channels;
    layer.step.out_channels = padded(node.channels);
    if (!node.inputs.empty()) {
      layer.input = node.inputs[0];
      layer.step.in_channels = padded(model_.nodes[layer.input].channels);
    }
    return out_.layers.emplace_back(layer);
  }

  void unpack(int planes) {
    if (std::ranges::count(out_.layers, planes, &Layer::output) == 0)
      add(Operation::planes, planes, planes);
  }

  void add_pool(const FusedStep& step) {
    add(Operation::pool, step.node, step.output).step.channels /= 2;
  }

  Layer& add_with_bias(Operation operation, const FusedStep& step) {
    const Node& node = model_.nodes[step.node];
    Layer& layer = add(operation, step.node, step.output);
    layer.residual = step.residual;
    std::vector<float> bias(layer.step.out_channels);
    if (node.bias) std::ranges::copy(model_.tensor(node, "bias").values, bias.begin());
    layer.step.bias = append(bias);
    layer.step.relu = static_cast<int>(step.activation == Activation::relu);
    return layer;
  }

  // The weights are fp32: [out][in].
  Layer& add_dense(Operation operation, const FusedStep& step) {
    const Node& node = model_.nodes[step.node];
    Layer& layer = add_with_bias(operation, step);
    const std::span<const float> from = model_.tensor(node, "weight").values;
    const size_t inputs = from.size() / node.channels;
    std::vector<float> weights(static_cast<size_t>(layer.step.out_channels) *
                               layer.step.in_channels);
    for (size_t out = 0; out < node.channels; ++out)
      std::ranges::copy(from.subspan(out * inputs, inputs), &weights[out * layer.step.in_channels]);
    layer.step.weights = append(weights);
    if (is_result(graph_, step.output))
      layer.result = std::ranges::find(graph_.outputs, step.output) - graph_.outputs.begin();
    return layer;
  }

  // It goes right after the layer that gives its input, so that the input can die early.
  void add_projection(const FusedStep& step) {
    Layer& layer = add_dense(Operation::projection, step);
    layer.output = kNoValue;
    const auto source = std::ranges::find(out_.layers, layer.input, &Layer::output);
    std::rotate(source + 1, out_.layers.end() - 1, out_.layers.end());
  }

  // The weights are fp16: [chunk][tap][out / 8][2][out % 8][8]. The last three make the two 8x8
  // matrices that a product takes, so any run of output channels is one run of bytes for each tap.
  void add_convolution(const FusedStep& step) {
    const Node& node = model_.nodes[step.node];
    Layer& layer = add_with_bias(Operation::convolution, step);
    layer.broadcast = step.broadcast;
    const size_t taps = layer.step.taps = node.kernel * node.kernel;
    const size_t term_size = static_cast<size_t>(layer.step.out_channels) * kChunkChannels;
    const size_t inputs = model_.nodes[layer.input].channels;
    std::vector<hwy::float16_t> weights(layer.step.in_channels / kChunkChannels * taps * term_size,
                                        hwy::F16FromF32(0));
    const float* from = model_.tensor(node, "weight").values.data();
    for (size_t out = 0; out < node.channels; ++out) {
      for (size_t in = 0; in < inputs; ++in) {
        const size_t in_term = (out / 8 * 2 + in / 8 % 2) * 64 + out % 8 * 8 + in % 8;
        for (size_t tap = 0; tap < taps; ++tap)
          weights[(in / kChunkChannels * taps + tap) * term_size + in_term] =
              hwy::F16FromF32(*from++);
      }
    }
    layer.step.weights = append(weights);
  }

  template <typename Number>
  int append(const std::vector<Number>& numbers) {
    const int place = round_up(static_cast<int>(out_.weights.size()), kBankBytes);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(numbers));
    out_.weights.resize(place);
    out_.weights.insert(out_.weights.end(), bytes.begin(), bytes.end());
    return place;
  }

  const Model& model_;
  const FusedGraph& graph_;
  Layers out_;
};

}  // namespace

std::string why_kernels_cannot_run(const Model& model) {
  const Model folded = fold_normalisation(model);
  return obstacle(folded, fuse(folded));
}

Layers lower(const Model& model) {
  const Model folded = fold_normalisation(model);
  const FusedGraph graph = fuse(folded);
  if (const std::string reason = obstacle(folded, graph); !reason.empty())
    throw Error("the cuda back end cannot run this network: {}", reason);
  return Lowering(folded, graph).run();
}

}  // namespace keima::cuda
