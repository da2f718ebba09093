#pragma once

#include <optional>

#include "train/run/train_options.h"

namespace keima {

// When a job can afford a round of rating games, for which generation, and how many games. It reads
// no clock.
class RatingBudget {
 public:
  struct Moment {
    int generation = 0;
    double seconds = 0;       // Since the job started.
    double seconds_left = 0;  // 0 at its end, when all that was held back may be spent.
    double evals_per_second = 0;
  };

  struct Round {
    int generation = 0;
    int games = 0;            // An even number, over all its opponents.
    double most_seconds = 0;  // After these it is cut short.
  };

  // `unrated_seconds` are those that earlier jobs trained after the last rated generation. Their
  // share is carried over, so that short jobs can afford a round between them.
  RatingBudget(const RatingOptions& options, int board_size, double unrated_seconds = 0);

  std::optional<Round> next_round(const Moment& now, int last_rated) const;
  void pay(int64_t games, double seconds, bool was_finished);

  double seconds_spent() const { return spent_; }
  // What is held back for the job's last generation.
  double reserve(const Moment& now) const;

 private:
  double total(const Moment& now) const;
  double game_seconds(const Moment& now) const;
  int usual_games(const Moment& now) const;

  double share_;
  double carried_seconds_;
  int most_games_;
  int fewest_games_;
  double evaluations_a_game_;
  double spent_ = 0;
  std::optional<double> game_seconds_;  // In the latest round.
};

}  // namespace keima
