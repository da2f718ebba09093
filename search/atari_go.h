#pragma once

#include <span>
#include <vector>

#include "core/position.h"

// What a search must know where the first capture wins, since a network may know only Go. Under
// other rules these find and change nothing.
namespace keima {

std::vector<Move> winning_captures(const Position& position);
// Raises the logits of the moves that extend a chain out of atari.
void favour_escapes(const Position& position, std::span<const Move> moves, std::span<float> logits);

}  // namespace keima
