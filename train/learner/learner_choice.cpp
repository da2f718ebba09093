#include "train/learner/learner_choice.h"

#include <spdlog/spdlog.h>

#include "base/error.h"
#include "net/backend/backend_choice.h"
#include "net/backend/torch_library.h"
#include "net/graph/keima_format.h"
#include "train/learner/cpu/cpu_learner.h"

namespace keima {
namespace {

// A back end may run on a GPU without LibTorch, but only LibTorch can train on one.
bool torch_trains_on(const std::string& gpu) {
  try {
    if (gpu_number(gpu) < torch_inference().abilities().gpus) return true;
    spdlog::warn("training on the CPU, as LibTorch cannot use {}", gpu);
  } catch (const Error& error) {
    spdlog::warn("training on the CPU instead of {}: {}", gpu, error.what());
  }
  return false;
}

}  // namespace

void require_trainable(const Model& network) {
  if (network.decoder != kKeimaOutputs)
    throw Error("Keima can run KataGo's networks, but not train them");
}

std::unique_ptr<Learner> choose_learner(const Model& network, const LearnerSettings& settings,
                                        const EngineOptions& engine) {
  require_trainable(network);
  const std::string first_device = engine.devices().front();
  const bool on_gpu = device_kind(first_device) == DeviceKind::gpu && torch_trains_on(first_device);
  if (!on_gpu && !engine.factory().uses_libtorch) {
    if (cpu_learner_trains(network))
      return make_cpu_learner(network, settings, engine.threads, engine.vector_target);
    spdlog::info("LibTorch trains this network, since the native learner lacks some of its layers");
  }
  return static_cast<const TorchTraining*>(torch_service(TorchTraining::kServiceName))
      ->make_learner(network, settings, on_gpu ? first_device : "cpu", engine.threads);
}

}  // namespace keima
