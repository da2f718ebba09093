#pragma once

#include "base/random.h"
#include "engine/play_options.h"
#include "net/eval/evaluator.h"
#include "search/search.h"

// Weaker play. The middle levels search less, and the lowest overlook moves, as beginners do.
namespace keima {

// Such as "sees 14% of the moves" or "30 visits".
std::string describe_level(int level);

// Caps the plan's visits, and may limit its moves. The full level changes and draws nothing.
void hold_to_level(int level, const Position& position, Evaluator& evaluator, Random& random,
                   SearchPlan& plan);

// A network expects a sound opponent, so against a beginner it would give up games that it can win.
bool may_resign_at(int level);

}  // namespace keima
