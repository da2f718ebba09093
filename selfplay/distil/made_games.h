#pragma once

#include <functional>
#include <limits>
#include <memory>

#include "selfplay/distil/distil_options.h"
#include "selfplay/distil/labelled_game.h"

namespace keima {

// Games that the teacher and another network play from their raw policies, on many boards and
// under all the rule sets. `has_player` says whether there is such a network yet.
std::unique_ptr<GameSupply> make_new_games(Shape main_board, const DistilOptions& options,
                                           uint64_t seed, std::function<bool()> has_player,
                                           int64_t most = std::numeric_limits<int64_t>::max());

}  // namespace keima
