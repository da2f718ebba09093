#pragma once

#include "core/board.h"

namespace keima {

// Whether the eight points around an empty cell make it a hane, a cut or a block on the edge, for
// either player. The shapes are MoGo's (Gelly and others, 2006).
bool is_urgent_shape(const Board& board, Cell cell);

}  // namespace keima
