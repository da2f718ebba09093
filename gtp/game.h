#pragma once

#include <span>

#include "core/variants/coupons.h"
#include "records/sgf/game.h"

namespace keima {

// The game that a client has set up and played, as a record and as a position.
class Game {
 public:
  Game(Shape shape, Rules rules, float komi);

  const Position& position() const { return position_; }
  // With that player to move.
  Position position_for(Color player) const;
  SgfGame record() const;
  bool is_empty() const;

  // It keeps its rules, coupons and komi, as it does in `load` unless the record states them.
  void clear(Shape shape);
  // Throws, and changes nothing, if the record cannot be played.
  void load(SgfGame record);
  void set_rules(Rules rules, float komi);
  // They bring Japanese rules. Throws if coupons have been taken already.
  void set_coupons(const CouponRules& coupons);

  // Either side may play at any time. False if the move is illegal; superko is left to the referee.
  bool play(Turn turn, std::string comment = "");
  // False if there are fewer moves.
  bool undo(int moves);
  // These two throw, and change nothing, if a stone is misplaced.
  void set_handicap(std::span<const Move> stones);
  void add_stones(const std::vector<Turn>& stones);
  void set_to_move(Color player);
  // Until the next change.
  void set_result(std::string result) { record_.result = std::move(result); }

 private:
  void adopt(SgfGame record, Rules rules);

  SgfGame record_;
  Position position_;
};

}  // namespace keima
