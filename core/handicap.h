#pragma once

#include <vector>

#include "core/move.h"

namespace keima {

bool has_fixed_handicap(Shape shape, int stones);
// GTP's fixed placement on a square board. Throws if the board has none for that many stones.
std::vector<Move> fixed_handicap(int size, int stones);
// Those, and then more in the widest gaps, for any number that leaves a liberty.
std::vector<Move> free_handicap(Shape shape, int stones);

}  // namespace keima
