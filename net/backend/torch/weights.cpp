#include "net/backend/torch/weights.h"

#include <ATen/ops/zeros.h>
#include <c10/util/accumulate.h>

#include <utility>

#include "base/error.h"
#include "net/backend/torch/graph.h"
#include "net/backend/torch/operations.h"
#include "net/graph/folding.h"
#include "net/graph/rescaling.h"

namespace keima {
namespace {

// As cudaMalloc's. cuDNN and cuBLAS choose slower kernels for a tensor that is poorly aligned.
constexpr int64_t kAlignment = 256;
// fp16 ends at 65,504, which KataGo's networks can pass on unusual boards.
constexpr float kFp16Scale = 1.0F / 8;

at::ScalarType scalar_type(Precision precision) {
  switch (precision) {
    case Precision::bf16:
      return at::kBFloat16;
    case Precision::fp16:
      return at::kHalf;
    case Precision::fp32:
      return at::kFloat;
    case Precision::int16:
      break;
  }
  throw UsageError("the torch back end has no int16 precision; use fp32, bf16 or fp16");
}

int64_t byte_count(at::IntArrayRef shape, at::ScalarType type) {
  return c10::multiply_integers(shape) * static_cast<int64_t>(c10::elementSize(type));
}

}  // namespace

WeightLayout::WeightLayout(const Structure& structure) {
  for (const Node& node : structure.model.nodes) {
    // Torch fuses an RMS norm only if its weight has its input's type.
    const bool is_spatial_type = node.op == Op::conv || (structure.fuse && is_rms_norm(node.op));
    const at::ScalarType type = is_spatial_type ? structure.spatial_type : at::kFloat;
    for (const TensorSpec& spec : tensor_specs(structure.model, node)) {
      places_[spec.name] = {size_, spec.shape, type};
      size_ += (byte_count(spec.shape, type) + kAlignment - 1) / kAlignment * kAlignment;
    }
  }
}

at::Tensor WeightLayout::allocate(at::Device device) const {
  return at::zeros({size_}, at::TensorOptions(at::kByte).device(device));
}

at::Tensor WeightLayout::view(const at::Tensor& buffer, const std::string& name) const {
  const auto& [offset, shape, type] = places_.at(name);
  const at::Tensor values = buffer.narrow(0, offset, byte_count(shape, type)).view(type);
  if (shape.size() != 4) return values.view(shape);
  return channels_first(values.view({shape[0], shape[2], shape[3], shape[1]}));
}

PackedNetwork pack_network(const Model& model, Precision precision, bool fuse) {
  Model folded = fold_normalisation(model);
  if (precision == Precision::fp16) folded = scale_activations(std::move(folded), kFp16Scale);

  Structure structure{{}, scalar_type(precision), fuse};
  structure.model.nodes = folded.nodes;
  structure.model.outputs = folded.outputs;
  const WeightLayout layout(structure);
  const at::Tensor weights = layout.allocate(at::kCPU);
  for (const Node& node : folded.nodes) {
    for (const TensorSpec& spec : tensor_specs(folded, node)) {
      const Tensor& tensor = folded.tensors.at(spec.name);
      layout.view(weights, spec.name).copy_(borrow(tensor.values, spec.shape, at::kFloat));
      if (node.op == Op::rotate) structure.model.tensors[spec.name] = tensor;
    }
  }
  return {std::move(structure), weights};
}

}  // namespace keima
