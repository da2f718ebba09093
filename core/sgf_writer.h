#pragma once

#include <string>

#include "core/sgf_game.h"

namespace keima {

// FF[4], in UTF-8.
std::string sgf_text(const SgfGame& game);

}  // namespace keima
