#pragma once

#include <string>
#include <vector>

#include "api/sprt_watch.h"
#include "match/duplicate/matchpoints.h"
#include "match/rating/standings.h"

// The results of matches, as text for people.
namespace keima {

// The ratings, a cross table if it fits, and a summary.
void print_standings(const Standings& standings);
void print_duplicate(std::vector<DuplicateGame> games);

std::string sprt_progress(const Sprt& test);
std::string sprt_verdict(const SprtWatch& sprt);

}  // namespace keima
