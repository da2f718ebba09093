#include "train/learner/learner_state.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

namespace keima {
namespace {

// In the order of Optimiser.
constexpr std::array kStatePrefixes = {"muon/", "adamw/", "sgd/"};

}  // namespace

const std::vector<float>& checked_values(const TensorMap& tensors, std::string_view name,
                                         const std::vector<int64_t>& shape) {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw Error("the learner's tensor '{}' is missing", name);
  const Tensor& tensor = found->second;
  const int64_t size = std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
  if (shape != tensor.shape || std::ssize(tensor.values) != size)
    throw Error("the learner's tensor '{}' has shape {}, not {}", name, tensor.shape, shape);
  if (!std::ranges::all_of(tensor.values, [](float x) { return std::isfinite(x); }))
    throw Error("the learner's tensor '{}' holds a value that is not finite", name);
  return tensor.values;
}

std::string state_prefix(Optimiser optimiser) {
  return kStatePrefixes.at(static_cast<size_t>(optimiser));
}

bool is_from_another_optimiser(const TensorMap& state, Optimiser optimiser) {
  return std::ranges::any_of(kStatePrefixes, [&](const std::string& other) {
    return other != state_prefix(optimiser) && state.contains(other + "steps");
  });
}

StepCount StepCount::read(const TensorMap& tensors, const std::string& name) {
  StepCount steps;
  steps.count_ = checked_values(tensors, name, {1})[0];
  if (steps.count_ < 0) throw Error("the learner's tensor '{}' is negative", name);
  return steps;
}

}  // namespace keima
