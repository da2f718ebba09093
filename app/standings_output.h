#pragma once

#include <nlohmann/json.hpp>

#include "app/command.h"
#include "match/rating/standings.h"

namespace keima {

Flag anchor_flag(std::string_view fallback);
// From --anchor NAME or NAME=ELO. The name is empty if the flag is absent.
Anchor chosen_anchor(const CommandLine& line);

// The ratings, a cross table if it fits, and a summary.
void print_standings(const Standings& standings);
nlohmann::ordered_json to_json(const Standings& standings);
nlohmann::ordered_json to_json(const EloEstimate& estimate);
nlohmann::ordered_json to_json(const std::optional<Margin>& margin);
// Warns of what makes the figures less sure than they look.
void warn_of_weaknesses(const Standings& standings);

}  // namespace keima
