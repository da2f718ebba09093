#pragma once

#include "selfplay/game_record.h"

// How a self-play game gets its result.
namespace keima {

// Under territory rules, nobody may capture dead stones for nothing. So the network shows which
// they are in a play-out under area rules, which is no part of the game.
bool needs_play_out(const Position& position);
Position start_of_play_out(const Position& ended);

// Both set the record's ending, score and ownership. The first takes the board as it stands.
void count_game(const Position& ended, GameRecord& record);
void count_after_play_out(const Position& ended, const Board& played_out, GameRecord& record);

}  // namespace keima
