#include "api/settings.h"

#include "api/exact_endgames.h"
#include "base/error.h"

namespace keima {

PlayOptions Settings::play_limits(bool has_clock) const {
  PlayOptions limits = play;
  const bool is_timed = has_clock || play.seconds != kNoLimit;
  if (is_timed && !options.was_set("play.visits")) limits.visits = kNoLimit;
  if (limits.visits == kNoLimit && !is_timed) {
    throw UsageError("with no limit on visits, a move needs a limit on seconds");
  }
  return limits;
}

PlayerSettings Settings::thinking(const EngineOptions& machine) const {
  return {.play = play_limits(),
          .clock_lifts_visits = !options.was_set("play.visits"),
          .search = search,
          .gtp = gtp,
          .analysis_width = analysis.width,
          .threads = machine.threads,
          .seed = static_cast<uint64_t>(machine.seed),
          .make_oracle = oracle_maker(play)};
}

}  // namespace keima
