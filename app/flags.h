#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/players.h"
#include "api/settings.h"
#include "app/parser.h"
#include "net/graph/model.h"

// The flags that several commands share, and what they stand for.
namespace keima {

Flag json_flag();
Flag force_flag();
// Adds --config, --set and the flags of [engine].
std::vector<Flag> with_engine_flags(std::vector<Flag> flags);

Flag net_flag();
// The network that --net names, or the one built into the program.
Model chosen_network(const CommandLine& line);

// For the commands that play and review, whose default is the network that `net use` chose.
Flag playing_net_flag();
Model playing_network(const CommandLine& line);
// `net use` also changes commands that a Go client has stored. So on a CPU a slow network of its
// choice gets fewer visits by default, or a move would take minutes and a review hours.
void fit_default_visits(const CommandLine& line, const EngineOptions& machine, Settings& settings);
// Its own name, or the name of its file.
std::string network_name(const CommandLine& line);

Flag anchor_flag(std::string_view fallback);
// --player, --with, --jobs and --log.
std::vector<Flag> player_flags();
// The players of --player, each with the settings that --with gives it.
std::vector<Entrant> chosen_players(const CommandLine& line);
void start_chosen_log(const CommandLine& line);

}  // namespace keima
