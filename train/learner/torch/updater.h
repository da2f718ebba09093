#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "train/learner/learner_state.h"
#include "train/learner/learning_rule.h"
#include "train/learner/torch/parameters.h"

namespace keima {

// Zeros the elements no larger than `limit`. Whatever belongs to a dead channel decays into the
// denormal floats, which CPUs are slow at, and their own switch for that reaches only one thread.
void flush_to_zero(at::Tensor buffer, double limit = kNegligible);

// Muon, AdamW and SGD, over the flat buffers of a ParameterLayout, which must outlive it.
class Updater {
 public:
  Updater(const ParameterLayout& layout, const LearnerSettings& settings, at::Device device);

  // All the memory that an update needs. It is taken before anything changes, so that running out
  // of it cannot leave half an update.
  struct Plan {
    std::vector<at::Tensor> muon_directions;  // For each stack of filters.
    at::Tensor adam_scratch;
  };
  Plan plan(const at::Tensor& gradients) const;
  // Both buffers end where the trainable tensors do. The gradients are overwritten.
  void update(const at::Tensor& weights, const at::Tensor& gradients, const Plan& plan,
              double learning_rate);

  void save(TensorMap& state) const;
  // Starts afresh from another optimiser's state. Changes nothing if it throws.
  void restore(const TensorMap& state);

 private:
  void sgd(const at::Tensor& weights, const at::Tensor& gradients, double learning_rate);
  void muon(const at::Tensor& weights, const at::Tensor& gradients, const Plan& plan,
            double learning_rate);
  void adam(const at::Tensor& weights, const at::Tensor& gradients, const Plan& plan,
            double learning_rate);
  int64_t adam_begin() const;

  const ParameterLayout& layout_;
  LearnerSettings settings_;
  StepCount steps_;
  at::Tensor momentum_;
  at::Tensor mean_square_;  // Zero where Adam is not used.
};

}  // namespace keima
