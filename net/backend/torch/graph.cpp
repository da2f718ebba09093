#include "net/backend/torch/graph.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/mish.h>
#include <ATen/ops/silu.h>
#include <c10/util/accumulate.h>

#include <bit>

#include "base/error.h"
#include "net/backend/packed_planes.h"
#include "net/backend/torch/operations.h"

namespace keima {
namespace {

at::Tensor bits_of_every_byte() {
  return at::arange(256).unsqueeze(1).bitwise_right_shift(at::arange(8)).bitwise_and(1);
}

bool epilogue_overwrites_input(const FusedStep& step) {
  return step.broadcast != kNoValue || step.residual != kNoValue ||
         step.activation == Activation::relu;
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
  const FusedGraph graph = fuse(model);
  const std::vector<ValueAccess> accesses = graph.accesses();
  const std::vector<std::vector<int>> dying = last_uses(accesses);
  for (size_t i = 0; i < graph.steps.size(); ++i) {
    steps_.push_back(make_step(model, graph.steps[i], source));
    steps_.back().reads = accesses[i].reads;
    steps_.back().last_uses = dying[i];
  }
  outputs_ = graph.outputs;
}

Graph::Step Graph::make_step(const Model& model, const FusedStep& fused,
                             const TensorSource& source) {
  Step step;
  step.fused = fused;
  if (fused.node == kNoValue) return step;
  const Node& node = model.nodes[fused.node];
  const auto part = [&](const char* suffix) {
    const std::string name = node.name + suffix;
    for (const TensorSpec& spec : tensor_specs(model, node)) {
      if (spec.name == name) return source(node, name);
    }
    return at::Tensor();
  };
  step.op = node.op;
  step.weight = part(".weight");
  step.bias = part(".bias");
  step.mean = part(".mean");
  step.variance = part(".variance");
  step.frequencies = part(".frequencies");
  step.epsilon = node.epsilon;
  if (node.op == Op::attention) step.attention = attention_shape(model, node);
  return step;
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

std::vector<bool> Graph::needed_values(OutputSet wanted) const {
  // In training, a normalisation keeps its statistics even if no output depends on it.
  std::vector<bool> needed(node_count_, wanted == kAllOutputs);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (contains(wanted, i)) needed[outputs_[i]] = true;
  }
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (!needed[step->fused.output]) continue;
    for (const int value : step->reads) needed[value] = true;
  }
  return needed;
}

std::vector<at::Tensor> Graph::run(const GraphInput& input, double statistics_rate,
                                   OutputSet wanted) const {
  const std::vector<bool> needed = needed_values(wanted);
  std::vector<at::Tensor> values(node_count_);
  for (const Step& step : steps_) {
    if (needed[step.fused.output])
      values[step.fused.output] = run_step(step, values, input, statistics_rate);
    // The next step then gets memory that is still in the cache.
    for (const int node : step.last_uses) values[node].reset();
  }
  std::vector<at::Tensor> outputs(outputs_.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!contains(wanted, i)) continue;
    const at::Tensor value = values[outputs_[i]].to(at::kFloat);
    outputs[i] = value.dim() == 4 ? channels_last(value) : value;
  }
  return outputs;
}

at::Tensor Graph::run_step(const Step& step, const std::vector<at::Tensor>& values,
                           const GraphInput& input, double statistics_rate) const {
  return apply_epilogue(step.fused, compute(step, values, input, statistics_rate), values);
}

const at::Tensor& Graph::first_input(const Step& step, const std::vector<at::Tensor>& values,
                                     const GraphInput& input) {
  return step.fused.inputs.empty() ? input.planes : values[step.fused.inputs[0]];
}

at::Tensor Graph::apply_epilogue(const FusedStep& step, at::Tensor x,
                                 const std::vector<at::Tensor>& values) {
  if (step.broadcast != kNoValue)
    x.add_(values[step.broadcast].to(x.scalar_type()).unsqueeze(2).unsqueeze(3));
  if (step.residual != kNoValue) x.add_(values[step.residual]);
  if (step.activation == Activation::relu) x.relu_();
  if (step.activation == Activation::mish) x = at::mish(x);
  if (step.activation == Activation::silu) x = at::silu(x);
  return step.multiplier == kNoValue ? x : x * values[step.multiplier];
}

at::Tensor Graph::compute(const Step& step, const std::vector<at::Tensor>& values,
                          const GraphInput& input, double statistics_rate) {
  const std::vector<int>& inputs = step.fused.inputs;
  const at::Tensor& x = first_input(step, values, input);
  const bool padded = input.mask.defined();

  switch (step.fused.kind) {
    case StepKind::planes:
      return input.planes;
    case StepKind::globals:
      return input.globals;
    case StepKind::pool:
      return pool(step.op, x, input.mask);
    case StepKind::rotate:
      return rotate(x, rotary_table(step.frequencies, x.size(2), x.size(3)));
    case StepKind::attention:
      return attend(step.attention, x, values[inputs[1]], values[inputs[2]], input.mask);
    case StepKind::input_convolution:
    case StepKind::convolution:
      // Beyond a board's edge, its points must see zeros.
      return convolve(padded ? x * input.mask : x, step.weight, step.bias);
    case StepKind::dense:
      return step.op == Op::linear ? at::linear(x, step.weight, step.bias)
                                   : convolve(x, step.weight, step.bias);
    case StepKind::norm:
      return normalise(x, {step.weight, step.bias, step.mean, step.variance}, input.board_points,
                       statistics_rate);
    case StepKind::rms_norm:
      return rms_normalise(step.op, x, input.mask, step.weight, step.bias, step.epsilon);
    case StepKind::copy:
      break;
  }
  return epilogue_overwrites_input(step.fused) ? x.clone() : x;
}

}  // namespace keima
