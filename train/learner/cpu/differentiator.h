#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "train/learner/cpu/runner.h"

namespace keima::cpu {

// Takes a batch through a network and back, on a pool of threads. Each has a fixed share of the
// rows, so the same step always gives the same bits. All that it is given must outlive it.
class Differentiator {
 public:
  Differentiator(const Model& model, const Parameters& parameters, const LearnerSettings& settings,
                 const VectorTarget& target, ThreadPool& pool);

  // With the running statistics.
  Losses measure(const CpuBatch& batch, const Floats& values);
  // With the batch's own. `gradients` receives the total's, and those statistics in their places.
  Losses differentiate(const CpuBatch& batch, const Floats& values, Floats& gradients);

 private:
  void prepare(const CpuBatch& batch, const Floats& values);
  void pack_weights(const Instruction& instruction, std::span<const int> tile_sides);
  void run(std::span<const Instruction> instructions);
  Losses losses() const;
  // The sum of the Runners' totals.
  std::vector<double> take_totals(size_t channels);
  void set_factors(int node, const float* statistics);
  void find_statistics(int node, double points, Floats& gradients);
  void find_slopes(int node, double points, Floats& gradients);
  void gather_gradient(const Parameter& parameter, Floats& gradients);

  ThreadPool& pool_;
  Network network_;
  std::deque<Runner> runners_;
};

}  // namespace keima::cpu
