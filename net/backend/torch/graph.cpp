#include "net/backend/torch/graph.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/mish.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/zeros_like.h>
#include <c10/util/accumulate.h>

#include <bit>
#include <optional>
#include <span>
#include <utility>

#include "base/error.h"
#include "net/backend/packed_planes.h"
#include "net/backend/torch/operations.h"
#include "net/graph/folding.h"

namespace keima {
namespace {

at::Tensor bits_of_every_byte() {
  return at::arange(256).unsqueeze(1).bitwise_right_shift(at::arange(8)).bitwise_and(1);
}

// Applies `layer` to the points that are on a board, as [points, channels], and zeros the rest.
template <typename Layer>
at::Tensor on_board_only(const at::Tensor& x, const GraphInput& input, const Layer& layer) {
  const at::Tensor points = channels_last(x).flatten(0, 2);
  const at::Tensor result = layer(points.index_select(0, input.board_points));
  const at::Tensor padded = at::zeros_like(points).index_copy_(0, input.board_points, result);
  // Later steps work in place, and autograd makes that far slower on a view than this copy is.
  return channels_first(padded.view(channels_last(x).sizes())).clone();
}

at::Tensor add_in_place(at::Tensor x, const std::vector<at::Tensor>& values,
                        std::span<const int> addends, bool relu) {
  for (const int index : addends) {
    const at::Tensor& addend = values[index];
    x.add_(addend.dim() == x.dim() ? addend : addend.to(x.scalar_type()).unsqueeze(2).unsqueeze(3));
  }
  return relu ? x.relu_() : x;
}

}  // namespace

at::Tensor borrow(const void* values, int64_t count, at::IntArrayRef shape, at::ScalarType type) {
  const int64_t size = c10::multiply_integers(shape);
  if (count != size) {
    throw Error("a batch or tensor holds {} values where its shape needs {}", count, size);
  }
  // Torch has no read-only tensors.
  return at::from_blob(const_cast<void*>(values), shape, type);
}

at::Tensor upload(const std::vector<float>& values, at::IntArrayRef shape, at::Device device) {
  return borrow(values, shape, at::kFloat).to(device);
}

void download(const at::Tensor& tensor, std::vector<float>& values) {
  values.resize(tensor.numel());
  at::from_blob(values.data(), tensor.sizes(), at::kFloat).copy_(tensor);
}

Graph::Graph(const Model& model, const TensorSource& source, at::Device device,
             at::ScalarType spatial_type)
    : spatial_type_(spatial_type),
      plane_count_(model.input_channels(Op::planes)),
      global_count_(model.input_channels(Op::globals)),
      byte_bits_(bits_of_every_byte().to(device, spatial_type)),
      node_count_(model.nodes.size()) {
  const std::vector<int> readers = count_uses(model);
  // A step moves to the place of the last node it absorbs, where all its addends are ready.
  std::vector<std::optional<Step>> steps(node_count_);
  const auto is_open = [&](int node) {
    return readers[node] == 1 && steps[node]->input >= 0 && !steps[node]->relu;
  };
  for (int index = 0; index < node_count_; ++index) {
    const Node& node = model.nodes[index];
    const bool adds = node.op == Op::add || node.op == Op::broadcast;
    const bool absorbed = (adds || node.op == Op::relu) && is_open(node.inputs[0]);
    Step step = absorbed ? *std::exchange(steps[node.inputs[0]], std::nullopt)
                         : make_step(model, node, source);
    if (adds) step.addends.push_back(node.inputs[1]);
    step.relu = node.op == Op::relu;
    step.result = index;
    steps[index] = std::move(step);
  }
  for (std::optional<Step>& step : steps) {
    if (step) steps_.push_back(std::move(*step));
  }
  for (const Output& output : model.outputs) outputs_.push_back(output.node);
  mark_last_uses();
}

Graph::Step Graph::make_step(const Model& model, const Node& node, const TensorSource& source) {
  const auto part = [&](const char* suffix) {
    const std::string name = node.name + suffix;
    for (const TensorSpec& spec : tensor_specs(model, node)) {
      if (spec.name == name) return source(node, name);
    }
    return at::Tensor();
  };
  Step step;
  step.op = node.op;
  step.input = node.inputs.empty() ? -1 : node.inputs[0];
  step.weight = part(".weight");
  step.bias = part(".bias");
  step.mean = part(".mean");
  step.variance = part(".variance");
  step.frequencies = part(".frequencies");
  step.epsilon = node.epsilon;
  if (node.op == Op::attention) step.attention = attention_shape(model, node);
  if (node.op == Op::attention || node.op == Op::multiply)
    step.operands.assign(node.inputs.begin() + 1, node.inputs.end());
  return step;
}

void Graph::mark_last_uses() {
  std::vector<Step*> last_reader(node_count_);
  for (Step& step : steps_) {
    if (step.input >= 0) last_reader[step.input] = &step;
    for (const int operand : step.operands) last_reader[operand] = &step;
    for (const int addend : step.addends) last_reader[addend] = &step;
  }
  for (const int output : outputs_) last_reader[output] = nullptr;
  for (int node = 0; node < node_count_; ++node) {
    if (last_reader[node] != nullptr) last_reader[node]->last_uses.push_back(node);
  }
}

int Graph::word_count() const { return static_cast<int>(plane_words(plane_count_)); }

GraphInput Graph::expand(const InputRows& rows) const {
  return expand(borrow(rows.planes, {rows.count, word_count(), rows.height, rows.width}, at::kInt),
                borrow(rows.globals, {rows.count, global_count_}, at::kFloat), false);
}

GraphInput Graph::expand(const at::Tensor& planes, const at::Tensor& globals, bool padded) const {
  static_assert(std::endian::native == std::endian::little);
  // This puts each point's words side by side, and copies nothing if a point has only one.
  const at::Tensor words =
      channels_last(planes).flatten().view({planes.size(0), planes.size(2), planes.size(3), -1});
  const at::Tensor bytes = words.view(at::kByte).narrow(3, 0, (plane_count_ + 7) / 8);
  const at::Tensor bits = byte_bits_.index_select(0, bytes.to(at::kLong).flatten())
                              .view({words.size(0), words.size(1), words.size(2), -1});
  GraphInput input;
  input.planes = channels_first(bits.narrow(3, 0, plane_count_).contiguous());
  input.globals = globals;
  if (padded) {
    const at::Tensor on_board = words.narrow(3, 0, 1).bitwise_and(1);
    input.mask = channels_first(on_board.to(spatial_type_));
    input.board_points = on_board.flatten().nonzero().flatten();
  }
  return input;
}

std::vector<at::Tensor> Graph::run(const GraphInput& input, double statistics_rate) const {
  std::vector<at::Tensor> values(node_count_);
  for (const Step& step : steps_) {
    values[step.result] = compute(step, values, input, statistics_rate);
    // The next step then gets memory that is still in the cache.
    for (const int node : step.last_uses) values[node].reset();
  }
  std::vector<at::Tensor> outputs;
  outputs.reserve(outputs_.size());
  for (const int node : outputs_) {
    const at::Tensor value = values[node].to(at::kFloat);
    outputs.push_back(value.dim() == 4 ? channels_last(value) : value);
  }
  return outputs;
}

at::Tensor Graph::compute(const Step& step, const std::vector<at::Tensor>& values,
                          const GraphInput& input, double statistics_rate) {
  if (step.input < 0) return step.op == Op::planes ? input.planes : input.globals;

  const at::Tensor& x = values[step.input];
  const bool padded = input.mask.defined();
  const auto finish = [&](const at::Tensor& y) {
    return add_in_place(y, values, step.addends, step.relu);
  };
  const auto normalise = [&](const at::Tensor& y) {
    return at::batch_norm(y, step.weight, step.bias, step.mean, step.variance, statistics_rate > 0,
                          statistics_rate, kNormEpsilon, /*cudnn_enabled=*/true);
  };

  switch (step.op) {
    case Op::conv: {
      // Beyond a board's edge, its points must see zeros.
      const at::Tensor source = padded && step.weight.size(2) > 1 ? x * input.mask : x;
      return finish(convolve(source, step.weight, step.bias));
    }
    case Op::norm:
      return finish(padded ? on_board_only(x, input, normalise) : normalise(x));
    case Op::pool:
    case Op::sized_pool:
    case Op::mean_pool:
      return finish(pool(step.op, x, input.mask));
    case Op::mish:
      return finish(at::mish(x));
    case Op::silu:
      return finish(at::silu(x));
    case Op::multiply:
      return finish(x * values[step.operands[0]]);
    case Op::rms_norm:
    case Op::board_rms_norm:
      return finish(rms_normalise(step.op, x, input.mask, step.weight, step.bias, step.epsilon));
    case Op::rotate:
      return finish(rotate(x, step.frequencies));
    case Op::attention:
      return finish(attend(step.attention, x, values[step.operands[0]], values[step.operands[1]],
                           input.mask));
    case Op::linear:
      return finish(at::linear(x, step.weight, step.bias));
    default:  // An addition or a ReLU whose input others read too.
      return finish(x.clone());
  }
}

}  // namespace keima
