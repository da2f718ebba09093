#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "api/settings.h"
#include "net/graph/model.h"

// Measurements of one network on this machine. The settings' engine must be resolved.
namespace keima {

struct NetworkRate {
  double evals_per_second = 0;
  int batch_size = 0;
};

// Means over positions.
struct Disagreement {
  double policy_kl = 0;    // Over the legal moves.
  double value_error = 0;  // In win less loss, which runs from -1 to 1.
  double score_error = 0;
};

// Trials come cheapest first, and a gain this small may be only noise.
template <typename Trial>
Trial first_near_the_best(const std::vector<Trial>& trials) {
  const double best = std::ranges::max(trials, {}, &Trial::evals_per_second).evals_per_second;
  return *std::ranges::find_if(
      trials, [&](const Trial& trial) { return trial.evals_per_second >= 0.97 * best; });
}

// `count` of the positions, evenly spread.
InputRows encode_rows(const Model& model, const std::vector<Position>& positions, int count);
// Each thread calls `work` over and over, which gives how much it did. The first call is not timed.
double parallel_rate(int threads, double seconds, const std::function<double(int thread)>& work);
double batch_rate(Backend& backend, const InputRows& rows, int threads, double seconds,
                  OutputSet wanted = kAllOutputs);

// From games in which the network draws each move from its policy. A slow one gives fewer.
std::vector<Position> sample_positions(const Model& model, const Settings& settings,
                                       double seconds);

// Each back end alone, for `seconds`, kept busy with batches of its best size.
std::vector<NetworkRate> network_rates(const Model& model,
                                       const std::vector<EngineOptions>& engines,
                                       const std::vector<Position>& positions, double seconds);
// Visits a second of one search on all threads.
double search_rate(const Model& model, const Settings& settings,
                   const std::vector<Position>& positions, double seconds);
// Evaluations a second of whole self-play.
double selfplay_rate(const Model& model, const RunSettings& settings, double seconds);

Disagreement disagreement(const Model& model, const EngineOptions& engine,
                          const EngineOptions& reference, const std::vector<Position>& positions);

}  // namespace keima
