#pragma once

#include <string>

#include "records/sgf/game.h"
#include "records/sgf/tree.h"

namespace keima {

// A root that says that Keima wrote this game of Go, as FF[4] in UTF-8.
SgfTree new_sgf_tree(Shape shape);
SgfTree to_tree(const SgfGame& game);

// Writes the properties as they are, so a tree from a file must be `cleaned` first.
std::string sgf_text(const SgfTree& tree);
std::string sgf_text(const SgfGame& game);

}  // namespace keima
