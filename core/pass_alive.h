#pragma once

#include "core/cell_map.h"

namespace keima {

// The chains that cannot be captured even if their owner always passes (Benson, 1976), and the
// regions that they enclose in which the opponent has no room to live.
CellSet pass_alive_cells(const Board& board, Color player, bool suicide_allowed);
// The same for both players.
Owners pass_alive_area(const Board& board, bool suicide_allowed);

}  // namespace keima
