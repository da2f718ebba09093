#pragma once

#include <nlohmann/json.hpp>

#include "match/rating/standings.h"

namespace keima {

nlohmann::ordered_json to_json(const EloEstimate& estimate);
// Null if there is no margin.
nlohmann::ordered_json to_json(const std::optional<Margin>& margin);
nlohmann::ordered_json to_json(const Standings& standings);

}  // namespace keima
