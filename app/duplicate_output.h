#pragma once

#include <nlohmann/json.hpp>

#include "match/duplicate/matchpoints.h"

namespace keima {

// {"players": […], "results": […]}
nlohmann::ordered_json duplicate_json(std::vector<DuplicateGame> games);
void print_duplicate(std::vector<DuplicateGame> games);

}  // namespace keima
