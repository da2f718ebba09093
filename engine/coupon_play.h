#pragma once

#include "engine/endgame_oracle.h"
#include "search/parallel_search.h"

// What a player of Coupon Go needs besides a search.
namespace keima {

class CouponAdviser {
 public:
  // The evaluator must outlive it, and have a coupon adapter. `make_oracle` may be null.
  CouponAdviser(Evaluator& evaluator, const SearchOptions& options, const OracleMaker& make_oracle)
      : evaluator_(evaluator), options_(options), oracle_(make_oracle ? make_oracle() : nullptr) {}

  struct Effort {
    int visits = 1;
    Parallelism parallelism = {};
    std::function<bool()> should_stop = [] { return false; };
  };

  // The size of the biggest move on the board by the Japanese count, whatever the game's rules.
  double temperature(const Position& position, const Effort& effort);
  // A bid, a move from the exact analysis, or one that uses up territory at the end. Nothing if the
  // move is for a search to choose, as it is in any game with no coupons.
  std::optional<Move> move(const Position& position, const Effort& effort);

 private:
  double searched_temperature(const Position& position, const Effort& effort);

  Evaluator& evaluator_;
  SearchOptions options_;
  std::unique_ptr<EndgameOracle> oracle_;
};

}  // namespace keima
