#pragma once

#include <map>
#include <span>
#include <vector>

#include "endgame/canonical.h"

namespace keima {

// Perfect play of a sum of games and a stack of coupons. It throws TooHard past its nodes, or past
// the table's budget.
class SumSearch {
 public:
  using Id = GameTable::Id;

  // `coupons` are from the top of the stack down.
  SumSearch(GameTable& table, std::vector<Points> coupons, int64_t max_nodes)
      : table_(table), coupons_(std::move(coupons)), nodes_left_(max_nodes) {}

  // Black's result, from now on, once so many coupons have gone.
  Points result(const std::vector<Id>& games, size_t taken, Color to_move);

 private:
  struct Option {
    size_t game;
    Id result;
  };
  struct Range {
    Points low;
    Points high;
  };

  // For the player. Beyond `alpha` or `beta` it is only a bound.
  Points search(std::vector<Id> games, size_t taken, Color player, Points alpha, Points beta);
  std::vector<Option> worthwhile_options(const std::vector<Id>& games, Color player);

  GameTable& table_;
  std::vector<Points> coupons_;
  int64_t nodes_left_;
  std::map<std::tuple<std::vector<Id>, size_t, Color>, Range> known_;
};

}  // namespace keima
