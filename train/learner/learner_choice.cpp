#include "train/learner/learner_choice.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "base/text.h"
#include "net/backend/backend_choice.h"
#include "net/backend/torch_library.h"
#include "net/graph/keima_format.h"
#include "train/learner/cpu/cpu_learner.h"

namespace keima {

void require_trainable(const Model& network) {
  if (network.decoder != kKeimaOutputs)
    throw Error("Keima can run KataGo's networks, but not train them");
}

// A back end may run on a GPU without LibTorch, but only LibTorch can train on one.
void require_learner_device(const EngineOptions& engine) {
  const std::string device = engine.devices().front();
  if (device_kind(device) != DeviceKind::gpu) return;
  try {
    const TorchAbilities torch = torch_inference().abilities();
    if (!torch.gpu_problem.empty()) throw Error("{}", torch.gpu_problem);
    if (gpu_number(device) >= torch.gpus)
      throw Error("LibTorch finds {}", counted(torch.gpus, "GPU"));
  } catch (const Error& error) {
    throw Error("cannot train on {}: {}. To train on the CPU, give --device cpu", device,
                error.what());
  }
}

std::unique_ptr<Learner> choose_learner(const Model& network, const LearnerSettings& settings,
                                        const EngineOptions& engine) {
  require_trainable(network);
  require_learner_device(engine);
  const std::string first_device = engine.devices().front();
  const bool on_gpu = device_kind(first_device) == DeviceKind::gpu;
  if (!on_gpu && !engine.factory().uses_libtorch) {
    if (cpu_learner_trains(network))
      return make_cpu_learner(network, settings, engine.threads, engine.vector_target);
    spdlog::info("LibTorch trains this network, since the native learner lacks some of its layers");
  }
  std::unique_ptr<Learner> learner =
      static_cast<const TorchTraining*>(torch_service(TorchTraining::kServiceName))
          ->make_learner(network, settings, on_gpu ? first_device : "cpu", engine.threads);
  if (!learner->slowdown().empty()) spdlog::warn("{}", learner->slowdown());
  return learner;
}

}  // namespace keima
