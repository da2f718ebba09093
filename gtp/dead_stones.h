#pragma once

#include <span>
#include <vector>

#include "net/evaluator.h"

namespace keima {

// Stones inside the opponent's pass-alive area, and chains that the network gives to the opponent.
std::vector<Move> dead_stones(const Position& position, Evaluator& evaluator);

// Moves for the side to move that work towards capturing the opponent's `dead` stones.
std::vector<Move> capturing_moves(const Position& position, std::span<const Move> dead);

}  // namespace keima
