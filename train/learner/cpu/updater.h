#pragma once

#include "train/learner/cpu/gradient_kernels.h"
#include "train/learner/cpu/parameters.h"
#include "train/learner/learner_state.h"

namespace keima::cpu {

// Muon, AdamW and SGD, over the flat buffers of Parameters, which must outlive it.
class Updater {
 public:
  Updater(const Parameters& parameters, const LearnerSettings& settings,
          const GradientKernels& kernels);

  void start_step() { steps_.advance(); }
  // Takes both whole buffers, and overwrites the parameter's gradient. Threads may each update a
  // different parameter at once.
  void update(const Parameter& parameter, float* weights, float* gradients, double learning_rate);

  void save(TensorMap& state) const;
  // Starts afresh from another optimiser's state. Changes nothing if it throws.
  void restore(const TensorMap& state);

 private:
  struct Slices;

  void sgd(const Slices& own, float rate) const;
  void muon(const Parameter& filter, const Slices& own, float rate) const;
  void adam(const Slices& own, double rate) const;

  const Parameters& parameters_;
  LearnerSettings settings_;
  const GradientKernels& kernels_;
  StepCount steps_;
  Floats momentum_;
  Floats mean_square_;  // Zero where Adam is not used.
};

// Whatever belongs to a dead channel decays towards the subnormal floats, which CPUs are slow at.
void flush_to_zero(float* values, size_t count, double limit);

}  // namespace keima::cpu
