#pragma once

#include "engine/clock.h"
#include "web/line.h"

// A game's clocks live in its record: TM and OT in the root, and what is left with each move.
namespace keima {

// Notes a request's `clock`, `increment` and `overtime`, which are as in a match.
void set_time_control(const Fields& fields, SgfGame& game);
// It is not running if the record states no clock that Keima knows.
Clock clock_of(const Line& line, Color player);
void note_clock(const Clock& clock, Color player, SgfNode& node);
// [{"seconds", "note"}]: what the player's next move would run through, or null.
nlohmann::json clock_json(const Clock& clock);

}  // namespace keima
