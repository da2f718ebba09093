#pragma once

#include <string_view>
#include <vector>

#include "base/files.h"
#include "core/sgf_game.h"

namespace keima {

// The main line of each game, as far as any set-up that follows a move. It reads the board size,
// players, result, round, handicap, set-up and moves, and checks no move's legality.
std::vector<SgfGame> parse_sgf(std::string_view bytes);
// Gives at least one game, or throws an Error that names the file.
std::vector<SgfGame> read_sgf(const Path& path);

}  // namespace keima
