#pragma once

#include <array>
#include <optional>
#include <vector>

#include "endgame/canonical.h"
#include "endgame/local_board.h"

// The game in one region, with every move of both players tried. Territory is counted as the moves
// that its owner could spend there (Berlekamp and Wolfe, "Mathematical Go", 1994), so nothing has
// to judge life and death. Values leave out what LocalBoard::start has already counted.
namespace keima {

struct LocalMove {
  int point = 0;
  Color player = Color::black;

  Trajectory result;  // With the move's own tax.
  std::optional<GameTable::Id> game = {};
};

struct LocalValue {
  enum class Status : uint8_t { solved, too_large, hard_ko };

  Status status = Status::too_large;

  // The rest is for a region that is solved.
  Thermograph thermograph = {};
  std::vector<LocalMove> moves = {};
  std::optional<GameTable::Id> game = {};  // If no loop matters to it, and it is not too intricate.
  // The result with no tax, by who moves first, if it is the same whoever has the ko threats.
  std::array<std::optional<Points>, 2> stops = {};
};

// An analysis must not guess, but a player has to move.
enum class HardKos : uint8_t { leave_unsolved, assume_no_threats };

struct LocalLimits {
  int max_nodes = 0;
  HardKos hard_kos = HardKos::leave_unsolved;
};

LocalValue solve_locally(const LocalBoard& board, LocalLimits limits, GameTable& table);

}  // namespace keima
