#include "app/settings.h"

#include "base/error.h"

namespace keima {

PlayOptions Settings::play_limits() const {
  PlayOptions limits = play;
  if (play.seconds != kNoLimit && !options.was_set("play.visits")) limits.visits = kNoLimit;
  if (limits.visits == kNoLimit && limits.seconds == kNoLimit) {
    throw UsageError("with no limit on visits, a move needs a limit on seconds");
  }
  return limits;
}

}  // namespace keima
