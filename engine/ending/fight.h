#pragma once

#include <functional>

#include "core/cell_map.h"

namespace keima {

// A fight for the life of one player's stones, within a part of the board.
struct Fight {
  const Board& board;
  CellSet stones;
  CellSet region;
};

// A tree search over rollouts, in which the defender wants those points and the attacker denies
// them. It gives how far the defender keeps each, from -1 to 1, once the search has found its way.
CellMap<float> play_fight(const Fight& fight, Color first, int rollouts,
                          const std::function<bool()>& should_stop);

}  // namespace keima
