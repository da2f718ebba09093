#pragma once

#include <vector>

#include "base/random.h"
#include "core/board.h"

namespace keima {

// Plays a nearly finished game out with no network, by reflexes and chance, and gives each point's
// owner for Black. Neither side fills its own eye or gives up a seki.
std::vector<float> roll_out(Board board, Color first, Random& random);

}  // namespace keima
