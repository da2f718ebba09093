#pragma once

#include <functional>
#include <optional>

#include "match/tournament.h"
#include "train/metrics.h"
#include "train/rating_games.h"
#include "train/train_options.h"

namespace keima {

// Rates a run's generations between its rounds of training, within a share of the leg's time. In
// each round of rating, the newest generation plays some that were rated before. A failure gives a
// warning and ends the rating, since training matters more.
class LiveRating {
 public:
  // Reads the stored games, and writes nothing. The engine must be resolved.
  LiveRating(const RunFolder& run, const RunSettings& settings);

  // Plays as much as the time allows. The last call may spend what the others hold back for it.
  void advance(int generation, double leg_seconds, bool is_last,
               const std::function<bool()>& should_stop);

  const RatedRuns& ratings() const { return ratings_; }
  std::optional<GenerationRating> newest() const;
  double seconds_spent() const { return spent_; }
  // What the last call is likely to take.
  double round_seconds() const { return round_seconds_; }

 private:
  void guarded(const std::function<void()>& work);
  bool is_due(int generation, bool is_last) const;
  void start_round(int generation);

  RatingOptions options_;
  EngineOptions engine_;
  std::optional<RatingGames> games_;  // Empty after a failure.
  std::optional<Tournament> round_;
  RatedRuns ratings_;
  double spent_ = 0;
  double spent_before_round_ = 0;
  double round_seconds_ = 0;
};

}  // namespace keima
