#pragma once

#include <span>
#include <vector>

#include "search/judgement.h"

// The moves that make sense at the end of a game.
namespace keima {

// Those that work towards capturing the opponent's `dead` stones. None fills a true eye.
std::vector<Move> capturing_moves(const Position& position, std::span<const Move> dead);

// Whether a count with every stone alive would give the side to move a worse result.
bool must_capture(const Position& position, std::span<const Move> dead);

// Whether so few points are nobody's that the game may be at its end.
bool is_nearly_over(const Position& position, const Judgement& judgement);

// Every point but those that one side encloses and keeps even if the other moves first. The pass is
// among them unless a neutral point can safely be filled.
std::vector<Move> open_moves(const Position& position, const Judgement& judgement);

}  // namespace keima
