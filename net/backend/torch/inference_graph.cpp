#include "net/backend/torch/inference_graph.h"

#include "base/error.h"
#include "net/graph/folding.h"

namespace keima {
namespace {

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

}  // namespace

Graph inference_graph(const Model& model, at::Device device, Precision precision) {
  const Model folded = fold_normalisation(model);
  const at::ScalarType type = scalar_type(precision);
  const auto prepare = [&](const Node& node, const std::string& name) {
    const Tensor& tensor = folded.tensors.at(name);
    at::Tensor copy = upload(tensor.values, tensor.shape, device).clone();
    if (node.op != Op::conv) return copy;
    if (copy.dim() == 4) copy = copy.contiguous(at::MemoryFormat::ChannelsLast);
    return copy.to(type);
  };
  return {folded, prepare, device, type};
}

}  // namespace keima
