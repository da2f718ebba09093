#pragma once

#include "endgame/analysis.h"

namespace keima {

struct EndgameChoice {
  Move move;
  // Black's final lead with perfect play, where that is known. Otherwise the move is the
  // thermographs' choice.
  std::optional<Points> result = {};
};

// For the side to move of a solved endgame, with the position's coupons. Among moves that are as
// good, it takes one in the hottest region.
EndgameChoice best_endgame_move(const Position& position, const Endgame& endgame, GameTable& table);

// The region's best move for a player at its own temperature, if that player has one.
const LocalMove* best_local_move(const Region& region, Color player);

}  // namespace keima
