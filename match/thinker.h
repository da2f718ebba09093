#pragma once

#include <optional>

#include "engine/coupon_play.h"
#include "engine/pass_check.h"
#include "match/competitor.h"

namespace keima {

// One of Keima's own players in one game. The caller runs its searches, in a batch or alone.
// The player must outlive it.
class Thinker {
 public:
  Thinker(const Competitor& player, const Position& start, uint64_t seed);

  Search& search() { return search_; }
  Evaluator& evaluator() const { return *player_.evaluator; }

  // While a disputed count is played out, it captures the dead stones.
  void start_move(bool cleans_up);
  // Takes the result of the search. Gives nothing if it has started another instead.
  std::optional<Move> finish_search(const std::function<bool()>& is_hurried = [] { return false; });
  // Every move of the game, its own too.
  void observe(Move move) { search_.play(move); }
  std::vector<Move> dead_stones() const;

 private:
  const Competitor& player_;
  Random random_;
  uint64_t salt_;  // So that two games from one opening are independent samples.
  Search search_;
  CouponAdviser adviser_;
  std::optional<Move> advised_;
  std::optional<PassCheck> pass_check_;
};

}  // namespace keima
