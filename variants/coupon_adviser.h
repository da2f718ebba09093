#pragma once

#include "endgame/best_move.h"
#include "engine/adviser.h"

namespace keima {

// What a player of Coupon Go needs besides a search.
class CouponAdviser final : public Adviser {
 public:
  // The evaluator must outlive it, and have a coupon adapter.
  CouponAdviser(Evaluator& evaluator, const SearchOptions& options, bool exact_endgames)
      : evaluator_(evaluator), options_(options), exact_endgames_(exact_endgames) {}

  // A bid, a move from the exact analysis, or one that uses up territory at the end.
  std::optional<Move> move(const Position& position, const Effort& effort) override;
  bool ends_as_go(const Position& position) const override;
  bool can_search(const Position& position) const override;
  bool can_compare_moves(const Position& position) const override;
  double temperature(const Position& position, const Effort& effort) override;

 private:
  // What the exact analysis finds, by the Japanese count.
  struct Verdict {
    double temperature = 0;  // -1 if not even a neutral point is left.
    Move move;
    bool is_proven = false;  // Otherwise it rests on what the evaluator holds to be safe.
  };

  // Gives nothing if some part of the board is beyond the analysis.
  std::optional<Verdict> solve(const Position& position);
  double searched_temperature(const Position& position, const Effort& effort);

  Evaluator& evaluator_;
  SearchOptions options_;
  bool exact_endgames_;
  std::optional<EndgameAnalyser> analyser_;  // Most games never need it.
};

}  // namespace keima
