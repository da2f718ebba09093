#pragma once

#include <optional>
#include <string>
#include <tuple>

#include "records/sgf/game.h"

namespace keima {

// What ratings need of a game.
struct GameResult {
  std::string black;
  std::string white;
  int round = 0;  // The two games of a round share an opening. Rounds count from 1.
  double black_points = 0;
  bool forfeited = false;              // By a fault or on time.
  std::optional<uint64_t> moves = {};  // A key to them, if the record has any.
  std::optional<double> lead = {};     // Black's, if the game was counted.

  auto id() const { return std::tie(black, white, round); }
};

// Nothing unless the record names two players and a win or a draw.
std::optional<GameResult> result_of(const SgfGame& game);

}  // namespace keima
