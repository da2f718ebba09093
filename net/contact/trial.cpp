#include "net/contact/trial.h"

#include <fmt/format.h>

#include <algorithm>

namespace keima {
namespace {

// A batch twice the size doubles the games in flight and a search's delay, so it must earn that.
constexpr double kNearBestBatch = 0.95;
// A smaller difference between candidates may be only noise.
constexpr double kNearBestCandidate = 0.97;

}  // namespace

std::string Candidate::name() const {
  return fmt::format("{} {} {}{}", backend, precision_name(precision), fuse ? "fused" : "unfused",
                     graphs ? " with graphs" : "");
}

std::vector<Candidate> candidates_on(DeviceKind kind) {
  std::vector<Candidate> candidates;
  for (const BackendFactory& backend : registered_backends()) {
    for (const Precision precision : backend.precisions(kind)) {
      for (const bool fuse : {true, false}) {
        if (!fuse && !backend.can_unfuse) continue;
        candidates.push_back({backend.name, precision, fuse, false});
        if (backend.has_graphs) candidates.push_back({backend.name, precision, fuse, true});
      }
    }
  }
  return candidates;
}

size_t timed_size_for(int width, int height) {
  size_t index = 0;
  while (index + 1 < kTimedSizes.size() && kTimedSizes[index] * kTimedSizes[index] < width * height)
    ++index;
  return index;
}

std::string Trial::outcome() const {
  return fmt::format("{}{}{}", kVerdictNames[static_cast<int>(verdict)], reason.empty() ? "" : ": ",
                     reason);
}

BatchSpeed Trial::best_speed(size_t size, int max_batch) const {
  const std::vector<BatchSpeed>& all = speeds[size];
  double best = all.front().evals_per_second;
  for (const BatchSpeed& speed : all) {
    if (max_batch == 0 || speed.rows <= max_batch) best = std::max(best, speed.evals_per_second);
  }
  if (max_batch != 0) return {max_batch, best};
  return *std::ranges::find_if(all, [&](const BatchSpeed& speed) {
    return speed.evals_per_second >= kNearBestBatch * best;
  });
}

std::string Choice::name() const {
  return fmt::format("{}, in batches of up to {}", candidate.name(), max_batch);
}

std::optional<Choice> choose_fastest(std::span<const Trial> trials, size_t size, int max_batch) {
  const auto rate = [&](const Trial& trial) {
    return trial.passed() ? trial.best_speed(size, max_batch).evals_per_second : 0;
  };
  const auto small_rate = [&](const Trial& trial) {
    return trial.speeds[size].front().evals_per_second;
  };
  double best = 0;
  for (const Trial& trial : trials) best = std::max(best, rate(trial));
  const Trial* chosen = nullptr;
  for (const Trial& trial : trials) {
    if (!trial.passed() || rate(trial) < kNearBestCandidate * best) continue;
    if (chosen == nullptr || small_rate(trial) > small_rate(*chosen)) chosen = &trial;
  }
  if (chosen == nullptr) return std::nullopt;
  return Choice{chosen->candidate, chosen->best_speed(size, max_batch).rows};
}

}  // namespace keima
