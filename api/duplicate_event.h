#pragma once

#include <nlohmann/json.hpp>

#include "api/match_request.h"
#include "api/settings.h"
#include "match/duplicate/matchpoints.h"
#include "match/schedule.h"

// In a duplicate event, every game on a board starts from one position, with one stack of coupons.
namespace keima {

// Puts the boards in the book, and takes the size and rules from them.
void set_up_duplicate(const MatchRequest& request, const Settings& settings,
                      Conditions& conditions);
// On each board everyone has each colour once, against two opponents where there are enough.
std::vector<Pairing> duplicate_pairings(const Conditions& conditions,
                                        const std::vector<CompetitorHandle>& players);
// Those of the pairings' games that have been played.
std::vector<DuplicateGame> duplicate_games(const std::vector<Pairing>& pairings,
                                           const MatchFolder& folder);
// Scores the games, and gives {"players": […], "results": […]}.
nlohmann::ordered_json duplicate_json(std::vector<DuplicateGame> games);

}  // namespace keima
