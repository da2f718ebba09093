#pragma once

#include <functional>
#include <optional>

#include "match/tournament.h"
#include "train/metrics.h"
#include "train/rating_games.h"
#include "train/train_options.h"

namespace keima {

// Rates a run's generations between its rounds of training, within a share of the leg's time. In
// each round of rating, a generation plays one or two that were rated before. A failure gives a
// warning and ends the rating, since training matters more.
class LiveRating {
 public:
  // Reads the stored games, and writes nothing. The engine must be resolved.
  LiveRating(const RunFolder& run, const RunSettings& settings);

  struct Moment {
    int generation = 0;
    double seconds = 0;       // Since the leg started.
    double seconds_left = 0;  // 0 at its end, when all that was held back may be spent.
    double evals_per_second = 0;
  };

  // Plays as much as the time allows.
  void advance(const Moment& now, const std::function<bool()>& should_stop);
  // Drops a round in progress, and takes in the games that other processes have stored.
  void reload();

  const RatedRuns& ratings() const { return ratings_; }
  std::optional<GenerationRating> newest() const;
  double seconds_spent() const { return spent_; }
  // What a round has lately taken.
  double round_seconds() const { return round_seconds_; }

 private:
  void guarded(const std::function<void()>& work);
  std::optional<int> next_generation(const Moment& now) const;
  double expected_round_seconds(const Moment& now) const;
  void start_round(int generation);

  RunFolder run_;
  Conditions conditions_;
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
