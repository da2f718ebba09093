#pragma once

#include "core/cell_map.h"
#include "core/rules.h"

namespace keima::katago {

// Whose each point would be if an area count were made now, with only the provably dead stones
// taken off. Under a tax, a group with an open border or a chain in atari owns only its stones.
Owners standing_area(const Board& board, Tax tax, bool suicide_allowed);

}  // namespace keima::katago
