#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/position.h"

namespace keima {

// A game with no variations.
struct SgfGame {
  struct Node {
    Turn turn;
    std::string comment = {};
    std::optional<double> seconds_left = {};
  };

  Shape shape;
  float komi = 0;
  std::string rules = {};
  std::string black_name = {};
  std::string white_name = {};
  std::string result = {};
  std::vector<Turn> setup = {};
  std::vector<Node> moves = {};
  std::optional<Color> first_player = {};
  int handicap = 0;
  std::string date = {};
  std::string round = {};
  std::string time_limit = {};
  std::string overtime = {};
  std::string comment = {};  // On the whole game.
};

// Stones that are put on the board. Throws if one is off it, or captures, or is captured.
Board set_up_board(Shape shape, const std::vector<Turn>& stones);
// The position after the last move. Throws if a move is illegal.
Position replay(const SgfGame& game, Rules rules);
// Equal for two games if a symmetry takes the stones and moves of one to those of the other.
uint64_t symmetric_key(const SgfGame& game);

}  // namespace keima
