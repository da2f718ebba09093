#pragma once

#include <functional>
#include <vector>

#include "core/cell_map.h"
#include "core/rules.h"

// From a first impression of each chain's life to the dead stones of a count.
namespace keima {

// For each stone, from -1 if its chain is surely dead to 1 if it surely lives.
using Life = CellMap<float>;

struct Impression {
  Life life;
  Life by_rollouts;
  std::vector<float> ownership;  // For Black, by Shape::index.
  bool is_expert;  // It is a network's that knows endings, and yields only to a proof.
};

// Settles each doubtful group by a proof where it is small, and by a search over rollouts
// elsewhere. The work is limited by a count of steps, so one board always has one answer.
Life settle_groups(const Board& board, const Rules& rules, const Impression& impression,
                   const std::function<bool()>& should_stop);

// The chains whose life is below zero.
std::vector<Move> likely_dead(const Board& board, const Life& life);

// The same, but where a life is unclear it takes the players' word that the borders are closed:
// stones are dead in the opponent's territory, and alive among the dame.
std::vector<Move> dead_at_the_end(const Board& board, const Life& life);

}  // namespace keima
