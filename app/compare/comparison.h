#pragma once

#include <nlohmann/json_fwd.hpp>

#include "app/compare/trial.h"
#include "app/output/table.h"
#include "match/rating/trials.h"
#include "train/run/checkpoint.h"

namespace keima {

// What a comparison found. The lists of trials, runs, scores and ratings are in one order.
struct Comparison {
  struct Run {
    int64_t seed = 0;
    Path folder;
    RunTotals totals;
  };

  std::vector<TrialSetup> trials;
  std::vector<std::vector<Run>> runs;
  std::vector<TrialScores> scores;
  std::vector<TrialRating> ratings;
  std::string method;  // In sentences.
};

nlohmann::ordered_json to_json(const Comparison& comparison);
// Each trial's strength and gain.
TextTable ratings_table(const Comparison& comparison);
// Each trial's score against each opponent.
TextTable scores_table(const Comparison& comparison);
TextTable runs_table(const Comparison& comparison);
// The settings that differ. It has only its titles if none does.
TextTable settings_table(const Comparison& comparison);
// A sentence for each trial but the first.
std::vector<std::string> verdicts(const Comparison& comparison);

}  // namespace keima
