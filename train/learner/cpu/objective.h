#pragma once

#include <span>
#include <vector>

#include "train/learner/cpu/batch.h"
#include "train/learner/learning_rule.h"

namespace keima::cpu {

// One of the Model's outputs for a chunk. Both are [rows, points, padded(channels)].
struct OutputView {
  const float* values = nullptr;
  float* gradient = nullptr;  // Zeros, to be filled.
};

// Compares a network's outputs with a batch's targets.
class Objective {
 public:
  Objective(const Model& model, const LearnerSettings& settings)
      : heads_(trained_heads(model, settings)) {}

  // Adds the chunk's part in the means over `batch_rows`, and gives the gradient of the total.
  void add(const Chunk& chunk, std::span<const OutputView> outputs, size_t batch_rows,
           Losses& losses) const;
  // Of several such parts.
  Losses total(std::span<const Losses> parts) const;

 private:
  std::vector<TrainedHead> heads_;
};

}  // namespace keima::cpu
