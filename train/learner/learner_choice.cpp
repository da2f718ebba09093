#include "train/learner/learner_choice.h"

#include <spdlog/spdlog.h>

#include "net/backend/torch_library.h"
#include "net/graph/keima_format.h"
#include "train/learner/cpu/cpu_learner.h"

namespace keima {

void require_trainable(const Model& network) {
  if (network.decoder != kKeimaOutputs)
    throw Error("Keima can run KataGo's networks, but not train them");
}

std::unique_ptr<Learner> choose_learner(const Model& network, const LearnerSettings& settings,
                                        const EngineOptions& engine) {
  require_trainable(network);
  if (engine.backend == "native") {
    if (cpu_learner_trains(network))
      return make_cpu_learner(network, settings, engine.threads, engine.vector_target);
    spdlog::info("LibTorch trains this network, since the native learner lacks some of its layers");
  }
  return static_cast<const TorchTraining*>(torch_service(TorchTraining::kServiceName))
      ->make_learner(network, settings, engine.learner_device(), engine.threads);
}

}  // namespace keima
