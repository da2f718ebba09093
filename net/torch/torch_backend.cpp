#include "net/torch/torch_backend.h"

#include <c10/core/InferenceMode.h>

#include "base/error.h"
#include "net/folding.h"
#include "net/torch/graph.h"
#include "net/torch/runtime.h"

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

Graph inference_graph(const Model& model, at::Device device, at::ScalarType type) {
  const auto prepare = [&](const Node& node, const std::string& name) {
    const Tensor& tensor = model.tensors.at(name);
    at::Tensor copy = upload(tensor.values, tensor.shape, device).clone();
    if (node.op != Op::conv) return copy;
    if (copy.dim() == 4) copy = copy.contiguous(at::MemoryFormat::ChannelsLast);
    return copy.to(type);
  };
  return {model, prepare, device, type};
}

// The work is all done in `submit`.
class TorchBackend final : public Backend {
 public:
  TorchBackend(const Model& model, at::Device device, Precision precision)
      : graph_(inference_graph(fold_normalisation(model), device, scalar_type(precision))),
        output_count_(model.outputs.size()),
        info_{device.str(), "torch", precision, ""} {}

  void submit(Inference& inference) override {
    if (inference.input.count == 0) {
      inference.outputs.assign(output_count_, {});
      return;
    }
    translating_errors([&] {
      use_threads(1);
      const c10::InferenceMode inference_mode;
      const std::vector<at::Tensor> outputs = graph_.run(graph_.expand(inference.input, false));
      inference.outputs.resize(output_count_);
      for (size_t i = 0; i < output_count_; ++i) download(outputs[i], inference.outputs[i]);
    });
  }

  void wait(Inference& /*inference*/) override {}

  BackendInfo info() const override { return info_; }

 private:
  Graph graph_;
  size_t output_count_;
  BackendInfo info_;
};

class InferenceService final : public TorchInference {
 public:
  bool cuda_compiled_in() const override { return translating_errors(keima::cuda_compiled_in); }

  int cuda_device_count() const override { return translating_errors(keima::cuda_device_count); }

  std::unique_ptr<Backend> make_backend(const Model& model, const std::string& device,
                                        Precision precision) const override {
    return translating_errors([&] {
      use_threads(1);
      return std::make_unique<TorchBackend>(model, open_device(device), precision);
    });
  }
};

}  // namespace

const TorchInference& inference_service() {
  static const InferenceService service;
  return service;
}

}  // namespace keima
