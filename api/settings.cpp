#include "api/settings.h"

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

PlayerSettings Settings::player_settings(const EngineOptions& machine, bool has_clock) const {
  return {.play = play_limits(has_clock),
          .clock_lifts_visits = !options.was_set("play.visits"),
          .search = search,
          .analysis_width = analysis.width,
          .threads = machine.threads,
          .seed = static_cast<uint64_t>(machine.seed),
          .make_adviser = adviser_factory(variants)};
}

}  // namespace keima
