#pragma once

#include <functional>
#include <map>
#include <vector>

#include "app/command.h"
#include "match/competitor.h"

namespace keima {

// Makes a player that no SPEC can describe, from its name, resolved engine and way of thinking.
using Guest = std::function<Competitor(const std::string&, const EngineOptions&, const Thinking&)>;
// By name. Their SPECs are ignored.
using Guests = std::map<std::string, Guest>;

// --player and --with.
std::vector<Flag> player_flags();

// The players that those flags describe, with each network loaded and each outside engine tried.
// `common` fills in the settings that --with then changes for one player.
std::vector<CompetitorHandle> make_players(const CommandLine& line, const Conditions& conditions,
                                           const std::function<void(Settings&)>& common,
                                           const Guests& guests = {});

}  // namespace keima
