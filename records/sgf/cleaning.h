#pragma once

#include "records/sgf/tree.h"

namespace keima {

// The same game as FF[4] spells it, with its variations, comments and unknown properties. Throws
// unless it is Go on a supported board.
SgfTree cleaned(const SgfTree& tree);

}  // namespace keima
