#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "train/learner/learner.h"

// Reading Learner::state, which is the same for every learner.
namespace keima {

// Throws an Error if the tensor is missing, misshapen or not finite.
const std::vector<float>& checked_values(const TensorMap& tensors, std::string_view name,
                                         const std::vector<int64_t>& shape);

// What the names of an optimiser's tensors start with.
std::string state_prefix(Optimiser optimiser);
bool is_from_another_optimiser(const TensorMap& state, Optimiser optimiser);

// Counts steps for the sake of warm-ups. It stops at 2^24, long after they have ended, so that a
// float holds it exactly.
class StepCount {
 public:
  StepCount() = default;
  explicit StepCount(bool is_warm) : count_(is_warm ? 1 << 24 : 0) {}
  // Throws an Error unless the named tensor is a count.
  static StepCount read(const TensorMap& tensors, const std::string& name);
  Tensor tensor() const { return {{1}, {count_}}; }

  double value() const { return count_; }
  void advance() { count_ += 1; }

 private:
  float count_ = 0;
};

}  // namespace keima
