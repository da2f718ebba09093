#pragma once

#include <functional>
#include <optional>
#include <set>

#include "match/schedule.h"
#include "train/rating/budget.h"
#include "train/rating/trend.h"

namespace keima {

// Rates a run's generations between its rounds of training. In each round of rating, a generation
// plays one or two that were rated before. A failure gives a warning and ends the rating, since
// training matters more.
class LiveRating {
 public:
  using Moment = RatingBudget::Moment;

  // Reads the stored games, and writes nothing. The engine must be resolved.
  LiveRating(const RunFolder& run, const RunSettings& settings);

  // Plays as much as the time allows.
  void advance(const Moment& now, const std::function<bool()>& should_stop);
  // Takes in the games that other processes have stored.
  void reload();

  const RatedRuns& ratings() const { return ratings_; }
  std::optional<Trend> trend() const { return trend_of(ratings_, ratings_.runs.front()); }
  double seconds_spent() const { return budget_.seconds_spent(); }
  // What the job must leave for rating its last generation.
  double seconds_reserved() const { return reserved_; }

 private:
  void guarded(const std::function<void()>& work);
  int last_rated() const;
  bool can_play(int generation);
  std::vector<int> opponents_for(int generation);
  std::vector<Pairing> pairings_for(int generation, int games);
  void play(const RatingBudget::Round& round, int newest, const std::function<bool()>& should_stop);

  RunFolder run_;
  Conditions conditions_;
  int games_a_pair_;
  EngineOptions engine_;
  RatingBudget budget_;
  std::optional<RatingGames> games_;  // Empty after a failure.
  RatedRuns ratings_;
  std::set<int> unplayable_;
  double reserved_ = 0;
};

}  // namespace keima
