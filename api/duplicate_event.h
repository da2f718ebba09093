#pragma once

#include "app/command.h"
#include "match/duplicate/matchpoints.h"
#include "match/schedule.h"

// `match --duplicate`: every game on a board starts from one position, with one stack of coupons.
namespace keima {

// Puts the boards in the book, and takes the size and rules from them.
void set_up_duplicate(const CommandLine& line, const Settings& settings, Conditions& conditions);
// On each board everyone has each colour once, against two opponents where there are enough.
std::vector<Pairing> duplicate_pairings(const Conditions& conditions,
                                        const std::vector<CompetitorHandle>& players);
// Those of the pairings' games that have been played.
std::vector<DuplicateGame> duplicate_games(const std::vector<Pairing>& pairings,
                                           const MatchFolder& folder);

}  // namespace keima
