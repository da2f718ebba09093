#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/position.h"
#include "core/variants/coupons.h"

namespace keima {

// A game with no variations.
struct SgfGame {
  struct Node {
    Turn turn;
    std::string comment = {};
    std::optional<double> seconds_left = {};
    // Set-up before the move. A stone replaces what is there, and Color::empty clears a point.
    std::vector<Turn> edits = {};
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
  std::string comment = {};            // On the whole game.
  std::vector<Turn> final_edits = {};  // Set-up after the last move.
  std::optional<Color> final_player = {};
  CouponRules coupons = {};  // They bring Japanese rules, and start with the record.
  bool states_komi = true;
  std::vector<std::string> warnings = {};  // What the reader had to guess or skip.
  std::vector<int> move_lines = {};        // For messages: where the moves stand in their file.
};

// Those that it states, or else Chinese.
Rules rules_of(const SgfGame& game);
// Gives a game that states none the usual komi for its rules and start, and a warning.
void assume_missing_komi(SgfGame& game);

// Stones that are put on the board. Throws if one is off it, or captures, or is captured.
Board set_up_board(Shape shape, const std::vector<Turn>& stones);
// The last edit of each point, in order.
std::vector<Turn> net_edits(const std::vector<Turn>& edits);
// The position at the end. Throws if a move is illegal, or set-up leaves a stone with no liberty.
Position replay(const SgfGame& game, Rules rules);
// The same, but it plays ko violations and suicides, and takes off set-up stones with no liberty,
// adding a warning for each. It throws only for a move on a stone, off the board or against the
// coupons.
Position replay_as_recorded(const SgfGame& game, Rules rules,
                            std::vector<std::string>* warnings = nullptr);
// Replays it in that way, and visits the position before each move, with the move's index.
using MoveVisitor = std::function<void(const Position&, size_t)>;
void for_each_move(const SgfGame& game, const MoveVisitor& visit);
void for_each_legal_move(const SgfGame& game, const MoveVisitor& visit);

// Ends a longer game just before move `moves + 1`, with that move's set-up and player.
void truncate(SgfGame& game, size_t moves);
// Equal for two games if a symmetry takes the stones and moves of one to those of the other.
uint64_t symmetric_key(const SgfGame& game);

}  // namespace keima
