#pragma once

#include <string>
#include <vector>

#include "core/move.h"

namespace keima {

// A game with no variations.
struct SgfGame {
  struct Node {
    Turn turn;
    std::string comment;
  };

  Shape shape;
  float komi = 0;
  std::string rules;
  std::string black_name;
  std::string white_name;
  std::string result;
  std::vector<Turn> setup;
  std::vector<Node> moves;
};

// FF[4], in UTF-8.
std::string sgf_text(const SgfGame& game);

}  // namespace keima
