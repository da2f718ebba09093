#pragma once

#include <string_view>
#include <vector>

#include "base/files.h"
#include "core/sgf_game.h"
#include "core/sgf_parser.h"

namespace keima {

// Throws "line N: …" unless the game is Go on a supported board.
Shape read_shape(const SgfTree& tree);
// Checks that points are on the board, but no move's legality. Throws "line N: …".
SgfGame read_main_line(const SgfTree& tree);
// The main line of each game.
std::vector<SgfGame> parse_sgf(std::string_view bytes);

// These find at least one game, or throw. They put the file's name in every Error, the visitor's
// too.
void read_sgf_trees(const Path& path, const SgfTreeVisitor& visit);
std::vector<SgfGame> read_sgf(const Path& path);

}  // namespace keima
