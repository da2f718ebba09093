#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "engine/review/game_review.h"
#include "records/sgf/tree.h"

// A review in words, as SGF and as JSON.
namespace keima {

// Such as "Move 23, Black D4, loses 12.3 points and 45% of win rate. Better is E5."
std::string mistake_text(const MoveReview& move, Shape shape);
nlohmann::json review_json(const MoveReview& move, Shape shape);

std::string review_terms(const std::string& network, int visits, const SgfGame& game);

// Adds to a clean tree, and takes nothing away but an earlier review's comments, marks and figures.
// `moves` are its main line's from the first on, and `terms` say how they were reviewed.
void annotate(SgfTree& tree, Shape shape, const std::vector<MoveReview>& moves,
              const std::string& terms);

}  // namespace keima
