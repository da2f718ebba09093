#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "train/learner/learning_rule.h"
#include "train/learner/torch/staging.h"

namespace keima {

// Losses that are still on their device, where `total` can be differentiated.
struct LossTensors {
  at::Tensor total;
  PerHead<at::Tensor> heads;  // Undefined for a head that the network or the rows lack.
  at::Tensor accuracy;

  // All of them in one vector, outside autograd.
  at::Tensor stacked() const;
};

// From the start of such a vector, once it has been downloaded.
Losses unstack_losses(const std::vector<float>& values);

// Compares a network's outputs with a batch's targets.
class Objective {
 public:
  // Throws an Error if the model lacks an output, or has one of the wrong shape.
  Objective(const Model& model, const LearnerSettings& settings);

  // `outputs` are Graph::run's.
  LossTensors operator()(const std::vector<at::Tensor>& outputs, const DeviceBatch& batch) const;

 private:
  std::vector<TrainedHead> heads_;
};

}  // namespace keima
