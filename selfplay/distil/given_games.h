#pragma once

#include <memory>
#include <string>
#include <vector>

#include "selfplay/distil/labelled_game.h"

namespace keima {

// A game that exists already, without what a GameRecord knows of each move.
struct GivenGame {
  uint64_t id = 0;  // Its labels get this id.
  Shape shape;
  std::string rules;
  float komi = 0;
  std::vector<Turn> setup;
  std::vector<Turn> moves;
};

// Nothing for a variant, or a game with no move.
std::optional<GivenGame> given_game(const GameRecord& game);
// A game ends early at a move that is illegal, or that follows set-up stones.
std::optional<GivenGame> given_game(const SgfGame& game);

// The position before each move is labelled, and so is the last. A game that is stopped stores
// nothing, since its id would say that it was done.
std::unique_ptr<GameSupply> relabel(std::vector<GivenGame> games);

}  // namespace keima
