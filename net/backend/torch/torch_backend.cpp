#include "net/backend/torch/torch_backend.h"

#include <c10/core/InferenceMode.h>
#include <torch/version.h>

#include "net/backend/torch/inference_graph.h"
#include "net/backend/torch/replays.h"
#include "net/backend/torch/runtime.h"
#include "net/backend/torch/torch_device.h"

namespace keima {
namespace {

// The work is all done in `submit`.
class TorchBackend final : public Backend {
 public:
  explicit TorchBackend(const PackedNetwork& network)
      : graph_(network.structure, network.weights.to(open_device("cpu"))),
        output_count_(network.structure.model.outputs.size()) {}

  void submit(Inference& inference) override {
    if (inference.input.count == 0) {
      inference.outputs.assign(output_count_, {});
      return;
    }
    translating_errors([&] {
      use_threads(1);
      const c10::InferenceMode inference_mode;
      const std::vector<at::Tensor> outputs =
          graph_.run(graph_.expand(inference.input), 0, inference.wanted);
      inference.outputs.resize(output_count_);
      for (size_t i = 0; i < output_count_; ++i) {
        inference.outputs[i].clear();
        if (outputs[i].defined()) download(outputs[i], inference.outputs[i]);
      }
    });
  }

  void wait(Inference& /*inference*/) override {}

 private:
  InferenceGraph graph_;
  size_t output_count_;
};

class InferenceService final : public TorchInference {
 public:
  TorchAbilities abilities() const override {
    return translating_errors([] {
      const std::string& problem = cuda_problem();
      return TorchAbilities{TORCH_VERSION, cuda_compiled_in(), Replays::cuda_graphs_compiled_in(),
                            problem.empty() ? cuda_device_count() : 0, problem};
    });
  }

  std::unique_ptr<Backend> make_backend(const Model& model, Precision precision) const override {
    return translating_errors([&] {
      use_threads(1);
      return std::make_unique<TorchBackend>(pack_network(model, precision, /*fuse=*/false));
    });
  }

  std::unique_ptr<Device> make_device(const std::string& name) const override {
    return translating_errors([&] { return make_torch_device(name); });
  }
};

}  // namespace

const TorchInference& inference_service() {
  static const InferenceService service;
  return service;
}

}  // namespace keima
