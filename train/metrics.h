#pragma once

#include <optional>
#include <string>

#include "base/files.h"
#include "train/checkpoint.h"
#include "train/learner.h"

namespace keima {

// One line of metrics.jsonl. The speeds and losses are the generation's own.
struct GenerationMetrics {
  RunTotals totals;
  int64_t window_rows = 0;
  double evals_per_second = 0;
  double samples_per_second = 0;
  double learning_rate = 0;
  Losses trained;
  std::optional<Losses> fresh;  // On rows that the network had not been trained on.
};

std::string to_json(const GenerationMetrics& metrics);
// Drops a last line that a crash cut short, so that the next one starts clean.
void repair_metrics(const Path& path);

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
