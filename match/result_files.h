#pragma once

#include <vector>

#include "base/os/files.h"
#include "match/game_result.h"

namespace keima {

// From the SGF files under the paths, each read once. Those that cannot be used give a warning.
// Where match folders have one name for different players, the later ones become "NAME (2)" and so
// on.
std::vector<GameResult> read_results(const std::vector<Path>& paths);

}  // namespace keima
