#pragma once

#include <span>
#include <vector>

#include "core/position.h"

namespace keima {

// Teire: the points of territory that their owner must fill to save stones, once the players take
// the dame in turn. There are none while the borders are still open.
std::vector<Move> find_teire(const Position& position, std::span<const Move> dead);

}  // namespace keima
