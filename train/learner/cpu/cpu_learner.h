#pragma once

#include <memory>
#include <string>

#include "train/learner/learner.h"

namespace keima {

// Whether the graph has only the operations of Keima's own residual networks.
bool cpu_learner_trains(const Model& model);

// Trains in fp32 with the native kernels, and needs no LibTorch.
std::unique_ptr<Learner> make_cpu_learner(const Model& model, const LearnerSettings& settings,
                                          int threads, const std::string& vector_target = "auto");

}  // namespace keima
