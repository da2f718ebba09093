#pragma once

#include <nlohmann/json.hpp>

#include "endgame/best_move.h"
#include "net/eval/evaluator.h"
#include "records/sgf/tree.h"

// Joins the exact analysis, which knows no network, to those who have one.
namespace keima {

// The evaluator must outlive it.
SafetyAdvice advice_from(Evaluator& evaluator, const Position& position);
std::vector<Move> marked_points(const SgfNode& node, Shape shape, const std::string& property);
// Those that bear a triangle, a square, a circle or a cross.
std::vector<Move> marked_stones(const SgfNode& node, const Board& board);

// As `keima endgame --json` gives it.
nlohmann::ordered_json endgame_json(const Position& position, const Endgame& endgame,
                                    GameTable& table);

}  // namespace keima
