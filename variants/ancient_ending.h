#pragma once

#include <optional>
#include <span>

#include "core/position.h"

// The end of a game under the ancient count, where a player who has no move to spare pays a point.
namespace keima {

// Whether the last stone was played in the territory of the side to move.
bool is_intruded_on(const Position& position, std::span<const Move> dead);
// Hands back a prisoner, or else fills a point of territory that no group needs as an eye.
std::optional<Move> costless_move(const Position& position, std::span<const Move> dead);

}  // namespace keima
