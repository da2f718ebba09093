#pragma once

#include <algorithm>
#include <cmath>

#include "train/train_options.h"

namespace keima {

// The share of the peak learning rate: flat, but for a rise over an optimiser's first steps and a
// fall at the end of each leg. So a run can be resumed for any length of time. `progress` is the
// share of the leg that is done.
inline double rate_share(const TrainOptions& options, int64_t steps, double progress) {
  const double rise = std::min(1.0, static_cast<double>(steps + 1) / (options.warmup_steps + 1));
  const double left = std::max(0.0, 1 - progress);
  const double fall = left < options.decay_share
                          ? std::lerp(options.final_rate, 1.0, left / options.decay_share)
                          : 1;
  return rise * fall;
}

// A further share, for a run that has few of the games that its network learnt from: one that
// starts from a network, or whose shards are gone. At the full rate, the new games would undo more
// than they teach.
inline double rate_share_while_filling(double window_fullness) {
  constexpr double kLeast = 0.1;
  return std::max(window_fullness, kLeast);
}

}  // namespace keima
