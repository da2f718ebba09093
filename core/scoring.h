#pragma once

#include <span>

#include "core/cell_map.h"
#include "core/position.h"

namespace keima {

// Each side's stones, and the empty regions that touch its stones alone. `dead` stones count as
// empty points.
Owners area_owners(const Board& board, std::span<const Move> dead = {});

// Black's area less White's and the komi.
float score(const Position& position, std::span<const Move> dead = {});

// The same count for the side to move, with every stone alive: what two passes now would give.
inline float standing_lead(const Position& position) {
  return static_cast<float>(sign(position.to_move())) * score(position);
}

}  // namespace keima
