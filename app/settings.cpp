#include "app/settings.h"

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

}  // namespace keima
