#pragma once

#include <functional>
#include <string>
#include <vector>

#include "api/given_settings.h"
#include "base/os/files.h"
#include "match/competitor.h"

namespace keima {

// Makes a player from its name, its resolved engine and its settings.
using CompetitorFactory =
    std::function<Competitor(const std::string&, const EngineOptions&, const PlayerSettings&)>;

// One player of a match, as the user describes it.
struct Entrant {
  std::string name;
  // A network file, a run folder, a network's name, "random", "rollout" or "gtp:COMMAND".
  std::string spec = {};
  // Its own settings of [play], [search] and [engine], and the Player's keys of [gtp]. A key may
  // lack its section.
  std::vector<Assignment> settings = {};
  // Stands in for the spec, for a player that exists only in the caller's memory.
  CompetitorFactory factory = nullptr;
};

// Whether the text is one of the specs above, and names no file that is absent.
bool is_known_spec(const std::string& spec);
// The name of the spec's folder, or of its file or program without the extension.
std::string usual_name(const std::string& spec);
bool is_valid_player_name(const std::string& name);

// Loads each network and tries each outside engine. An entrant's own settings override `common`.
std::vector<CompetitorHandle> make_players(const std::vector<Entrant>& entrants,
                                           const GivenSettings& common,
                                           const Conditions& conditions);

}  // namespace keima
