#pragma once

#include "net/eval/engine_options.h"
#include "train/learner/learner.h"

namespace keima {

void require_trainable(const Model& network);
// Throws unless LibTorch can use the resolved engine's first GPU, if it has one.
void require_learner_device(const EngineOptions& engine);

// LibTorch trains on the engine's first GPU, whichever back end runs networks there. On
// the CPU the native learner trains, unless it lacks a layer or the back end uses LibTorch anyway.
// The engine must be resolved.
std::unique_ptr<Learner> choose_learner(const Model& network, const LearnerSettings& settings,
                                        const EngineOptions& engine);

}  // namespace keima
