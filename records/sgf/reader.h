#pragma once

#include <string_view>
#include <vector>

#include "base/os/files.h"
#include "records/sgf/game.h"
#include "records/sgf/parser.h"

namespace keima {

// Throws "line N: …" unless the game is Go on a supported board.
Shape read_shape(const SgfTree& tree);
// Checks that points are on the board, but no move's legality. Throws "line N: …".
SgfGame read_main_line(const SgfTree& tree);
// The fixed points, where HA is stated, no stone is set up, White moves first, and the main line
// can be played around them. read_main_line puts them on the board.
std::vector<Turn> implied_handicap(const SgfTree& tree);
// Whether RU is given, and names no rules that Keima knows.
bool has_unknown_rules(const SgfTree& tree);
// The main line of each game.
std::vector<SgfGame> parse_sgf(std::string_view bytes);

// These find at least one game, or throw. They put the file's name in every Error, the visitor's
// too.
void read_sgf_trees(const Path& path, const SgfTreeVisitor& visit);
std::vector<SgfGame> read_sgf(const Path& path);

// The files under a folder that have the extension of a format that is read, by name. An archive
// with no record in it is left out. A file gives itself.
std::vector<Path> list_record_files(const Path& root);

}  // namespace keima
