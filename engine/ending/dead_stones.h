#pragma once

#include <array>
#include <functional>
#include <vector>

#include "net/eval/evaluator.h"

// Whose each point is, beyond what the rules can prove.
namespace keima {

struct DeadStoneEstimate {
  // For Black, by Shape::index, with Black and then White to move.
  std::array<std::vector<float>, 2> ownership;
  std::vector<Move> dead;
};

// The network's ownership alone, over several symmetries. It names no dead stones.
DeadStoneEstimate network_estimate(const Position& position, Evaluator& evaluator);

// Weighs the network's ownership with rollouts, unless it knows endings. It is quick enough for
// every move, and `should_stop` hurries it.
DeadStoneEstimate quick_dead_stones(const Position& position, Evaluator& evaluator,
                                    const std::function<bool()>& should_stop);

// The estimate for a count, which settles each doubtful group by search and proof. It may take a
// second. Unless it is hurried, it is the same for every orientation, colouring and komi.
DeadStoneEstimate estimate_dead_stones(
    const Position& position, Evaluator& evaluator,
    const std::function<bool()>& should_stop = [] { return false; });

}  // namespace keima
