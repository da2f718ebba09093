#pragma once

#include "engine/ending/finished_game.h"
#include "gtp/analysis/query.h"

namespace keima {

// What a search of one of the query's turns has found so far. Its root must have been evaluated.
Json analysis_reply(const Query& query, int turn, const Search& search,
                    const std::optional<FinalCount>& count, bool is_final);
// For a turn that was terminated before it had a visit.
Json empty_reply(const Query& query, int turn);

}  // namespace keima
