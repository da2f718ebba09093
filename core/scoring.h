#pragma once

#include <span>
#include <vector>

#include "core/cell_map.h"
#include "core/position.h"

namespace keima {

// Each side's stones, and the empty regions that touch its stones alone. `dead` stones count as
// empty points.
Owners area_owners(const Board& board, std::span<const Move> dead = {});

// The same as 1 for Black, -1 for White and 0, in the order of Shape::index.
std::vector<float> ownership_of(const Board& board, std::span<const Move> dead);

// Whether the point is nobody's, and the player can fill it without self-atari, as in a seki it
// could not.
inline bool can_fill_dame(const Board& board, const Owners& owners, Cell cell, Color player) {
  return owners[cell] == Color::empty && board.liberties_after(cell, player) > 1;
}

// The count of the board, item by item. What the rules do not count is 0.
struct BoardCount {
  struct Side {
    CellSet territory;
    int stones = 0;
    int prisoners = 0;
    int group_tax = 0;
    int handicap_bonus = 0;
    float komi = 0;
    float variant_points = 0;
    float button = 0;

    int points() const {
      return territory.count() + stones + prisoners - group_tax + handicap_bonus;
    }
    float total() const { return static_cast<float>(points()) + komi + variant_points + button; }
  };

  std::array<Side, 2> sides;
};

// Under territory rules, a point that must be filled once the dame are is no territory.
BoardCount count_board(const Position& position, std::span<const Move> dead);

// Black's points less White's under the position's rules, with komi, the button and a variant's
// points. No result is 0. An outright win is worth the whole board, so that a player who is behind
// still avoids one.
float score(const Position& position, std::span<const Move> dead);

// The same score from one player's side.
inline float lead_of(Color player, const Position& position, std::span<const Move> dead) {
  return static_cast<float>(sign(player)) * score(position, dead);
}

// The same stones and history under rules that count area with every stone alive, at a komi that
// keeps about the same result.
Position as_capture_game(Position position);

// The stones that the count removes with no judgement: those inside the opponent's pass-alive
// area, under rules that remove dead stones at all.
std::vector<Move> provably_dead(const Position& position);

// What two passes now would give, with all but the provably dead stones alive. It is quick enough
// for a search, and leaves the dame as they are.
float score(const Position& position);

// The same count for the side to move.
inline float standing_lead(const Position& position) {
  return static_cast<float>(sign(position.to_move())) * score(position);
}

}  // namespace keima
