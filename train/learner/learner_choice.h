#pragma once

#include "net/eval/engine_options.h"
#include "train/learner/learner.h"

namespace keima {

void require_trainable(const Model& network);

// The native learner where the native back end runs and the graph allows it, and else LibTorch's.
// The engine must be resolved.
std::unique_ptr<Learner> choose_learner(const Model& network, const LearnerSettings& settings,
                                        const EngineOptions& engine);

}  // namespace keima
