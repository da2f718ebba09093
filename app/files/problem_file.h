#pragma once

#include <functional>

#include "app/parser.h"
#include "base/os/files.h"
#include "core/position.h"
#include "records/sgf/game.h"
#include "records/sgf/tree.h"

namespace keima {

// One position from an SGF file, with the nodes that lead to it.
struct ProblemFile {
  SgfGame game;
  std::vector<SgfNode> nodes;
  int number = 1;  // Of its game in the file.
};

Flag move_flag();
Flag safe_flag();
// Those of --safe.
std::vector<Move> named_stones(const CommandLine& line, const Board& board);
// Gives `answer` each game's main line: to just before --move, or else to its end. With
// `stops_at_set_up`, a record that starts with stones stops there, since its moves are the answer.
// A game that fails is reported and the others go on, and then this throws.
void for_each_problem(const CommandLine& line, bool stops_at_set_up,
                      const std::function<void(const ProblemFile&)>& answer);

}  // namespace keima
