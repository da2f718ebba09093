#pragma once

#include "app/bench/benchmark.h"

namespace keima {

// Settings for self-play on this machine, and the evaluations a second that they gave.
struct Tuning {
  int threads = 0;
  int max_batch = 0;
  int games_per_batch = 0;
  double evals_per_second = 0;
};

// The fewest threads that come close to the best rate, each with enough games to fill the
// network's best batch.
Tuning tune_selfplay(const Model& model, RunSettings settings, const NetworkRate& network,
                     double seconds);

}  // namespace keima
