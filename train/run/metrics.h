#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "base/os/files.h"
#include "match/rating/elo.h"
#include "train/data/stored_games.h"
#include "train/learner/learner.h"
#include "train/run/checkpoint.h"

namespace keima {

// The newest rated generation's rating, and the verdict on whether the run is learning.
struct LatestRating {
  int generation = 0;
  EloEstimate elo;
  std::string trend;
};

// One line of metrics.jsonl. The speeds and losses are the generation's own.
struct GenerationMetrics {
  RunTotals totals;
  int64_t window_rows = 0;
  double evals_per_second = 0;
  double samples_per_second = 0;
  double learning_rate = 0;
  Losses trained;
  std::optional<Losses> fresh;  // On rows that the network had not been trained on.
  GameSums new_games;
  int selfplay_generation = 0;
  std::optional<LatestRating> rating;
  double rating_seconds = 0;
};

nlohmann::ordered_json to_json(const GenerationMetrics& metrics);
// Adds the line to the file, and syncs it.
void append_metrics(const Path& path, const GenerationMetrics& metrics);
// Drops a last line that a crash cut short, so that the next one starts clean.
void repair_metrics(const Path& path);
// Each generation's line, the later one if there are two. Damaged lines are skipped.
std::map<int, std::string> read_metrics(const Path& path);
// Those lines' generation, seconds and games.
std::map<int, RunTotals> totals_by_generation(const Path& path);

// A running mean of losses.
class MeanLosses {
 public:
  void add(const Losses& losses);
  std::optional<Losses> mean() const;

 private:
  Losses mean_;
  int count_ = 0;
};

}  // namespace keima
