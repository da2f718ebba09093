#pragma once

#include <optional>
#include <vector>

#include "match/rating/standings.h"

// Rates training settings. A trial is one choice of settings, and has a run for each seed. Every
// run meets the same opponents. docs/comparing.md gives the method.
namespace keima {

// A run's games against each opponent, in one order for all runs. The run is `a`.
using RunScores = std::vector<PairScore>;
using TrialScores = std::vector<RunScores>;

struct Strength {
  EloEstimate elo;
  std::optional<Margin> margin;  // Nothing unless enough games of every run were counted.
};

enum class GainVerdict : uint8_t { unclear, stronger, weaker };

struct TrialRating {
  std::vector<double> run_elos;
  Strength strength;             // Of an average run, against the opponents.
  std::optional<Strength> gain;  // Over the first trial.
  // Both it and the first trial won or lost nearly every game, so the verdict is by the margin.
  bool is_judged_by_margin = false;
  GainVerdict verdict = GainVerdict::unclear;
};

// Every trial needs the same number of runs, and at least two.
std::vector<TrialRating> rate_trials(const std::vector<TrialScores>& trials);

}  // namespace keima
