#pragma once

#include <functional>
#include <vector>

#include "app/command.h"
#include "match/player.h"

namespace keima {

// --player and --with.
std::vector<Flag> player_flags();

// The players that those flags describe, with each network loaded and each outside engine tried.
// `common` fills in the settings that --with then changes for one player.
std::vector<PlayerHandle> make_players(const CommandLine& line, const Conditions& conditions,
                                       const std::function<void(Settings&)>& common);

}  // namespace keima
