#pragma once

#include "engine/analysis/pool.h"
#include "gtp/analysis/query.h"

namespace keima {

Json analysis_reply(const TurnAnalysis& found);

}  // namespace keima
