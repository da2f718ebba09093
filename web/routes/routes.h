#pragma once

#include <vector>

#include "web/http_server.h"
#include "web/line.h"
#include "web/player_pool.h"

namespace keima {

// All that needs no thought: positions, moves and set-up.
std::vector<Route> record_routes();
// These hold on to their arguments, which must outlive them.
std::vector<Route> file_routes(const PlayerPool& players);
std::vector<Route> engine_routes(PlayerPool& players);
std::vector<Route> run_routes(const RunFolder& run);
std::vector<Route> page_routes(const PlayerPool& players, const GameSpec& game);

nlohmann::json position_json(const Line& line);
// The reply to a move, which may have been timed: its node and the position, or a loss on time.
nlohmann::json play_on(Line line, Move move, std::optional<double> seconds);

}  // namespace keima
