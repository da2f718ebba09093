#pragma once

#include <array>
#include <functional>
#include <vector>

#include "net/evaluator.h"

// Whose each point is, beyond what the rules can prove.
namespace keima {

struct Judgement {
  // For Black, by Shape::index, with Black and then White to move.
  std::array<std::vector<float>, 2> ownership;
  // Stones in the opponent's pass-alive area, and chains that the opponent owns whoever moves.
  std::vector<Move> dead;
};

// The network's ownership alone, over several symmetries. It names no dead stones.
Judgement network_judgement(const Position& position, Evaluator& evaluator);

// Weighs the network's ownership with rollouts, unless it knows endings. `should_stop` hurries it.
Judgement judge(
    const Position& position, Evaluator& evaluator,
    const std::function<bool()>& should_stop = [] { return false; });

}  // namespace keima
