#pragma once

#include <cstdint>
#include <span>

#include "selfplay/game_record.h"

namespace keima {

// A position with what its game tells about it, from which each head takes its target. A record of
// another program's game tells less than self-play does, and the rest is then empty.
struct Example {
  const Position* position = nullptr;
  std::span<const TargetShare> policy;
  std::span<const TargetShare> reply;     // The policy of the next move, if that is the opponent's.
  Value value;                            // For Black.
  std::span<const float> ownership = {};  // For Black.
  bool has_value = true;
  bool has_score = true;
  const GameRecord* game = nullptr;  // Only for self-play.
  const Label* label = nullptr;      // Only for a teacher's game.
  int move = 0;                      // How many moves of the game came before the position.

  Value our_value() const {
    return position->to_move() == Color::black ? value : value.for_opponent();
  }
};

}  // namespace keima
