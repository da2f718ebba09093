#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "train/learner/learning_rule.h"
#include "train/learner/torch/staging.h"

namespace keima {

// Losses that are still on their device, where `total` can be differentiated.
struct LossTensors {
  at::Tensor total;
  at::Tensor policy;
  at::Tensor value;
  at::Tensor score;
  at::Tensor ownership;
  at::Tensor reply;
  at::Tensor accuracy;

  Losses values() const;
};

// Compares a network's outputs with a batch's targets.
class Objective {
 public:
  // Throws an Error if the model lacks an output, or has one of the wrong shape.
  Objective(const Model& model, const LearnerSettings& settings);

  // `outputs` are Graph::run's.
  LossTensors operator()(const std::vector<at::Tensor>& outputs, const DeviceBatch& batch) const;

 private:
  LearnerSettings settings_;
  TrainedOutputs index_;
};

}  // namespace keima
