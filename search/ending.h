#pragma once

#include <vector>

#include "net/evaluator.h"

// The judgement that ending a game takes, beyond what the rules can prove.
namespace keima {

// Stones inside the opponent's pass-alive area, and chains that the network gives to the opponent.
std::vector<Move> dead_stones(const Position& position, Evaluator& evaluator);

// A search counts the board as it stands, so it can misjudge a pass while dead stones are on it.
// Gives the moves to choose from instead, or none if the pass is sound.
std::vector<Move> moves_before_passing(const Position& position, Evaluator& evaluator);

}  // namespace keima
