#pragma once

#include "core/rules.h"
#include "core/variant.h"

namespace keima {

// Atari-Go before any capture. The first capture wins, and two passes before it lead to a count.
const Variant* atari_go();

inline bool is_atari_go(const Rules& rules) { return rules.variant == atari_go(); }

}  // namespace keima
