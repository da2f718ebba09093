#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "app/output/console.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "selfplay/worker.h"

namespace keima {

// What a `selfplay` command says of its work, timed from when this was made.
class WorkerSummary {
 public:
  // `noun` is its word for one of SelfplayCounts::positions.
  explicit WorkerSummary(std::string_view noun) : noun_(noun) {}

  std::string text(const SelfplayCounts& counts) const {
    return fmt::format("{}, {}, {} evals/s", counted(counts.games, "game"),
                       counted(counts.positions, noun_), short_count(rate(counts)));
  }

  void print(const SelfplayCounts& counts, bool as_json) const {
    if (!as_json) return print_line(text(counts));
    print_json({{"games", counts.games},
                {"positions", counts.positions},
                {"evals", counts.evaluations},
                {"evals_per_second", std::round(rate(counts))}});
  }

 private:
  double rate(const SelfplayCounts& counts) const {
    return static_cast<double>(counts.evaluations) / clock_.seconds();
  }

  std::string noun_;
  Stopwatch clock_;
};

}  // namespace keima
