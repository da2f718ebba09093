#pragma once

#include <string>

#include "api/settings.h"
#include "net/graph/model.h"

namespace keima {

// A hash of every move's visits in a fixed game of searches on one thread. It depends on the
// network, the arithmetic and the settings of the game and the search, and not on the seed.
std::string search_signature(const Model& model, RunSettings settings);

}  // namespace keima
