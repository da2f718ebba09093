#pragma once

#include <algorithm>
#include <cmath>

#include "train/train_options.h"

namespace keima {

// Flat, but for a rise at the start of a run and a fall at the end of each leg. So a run can be
// resumed for any length of time. `progress` is the share of the leg that is done.
inline double learning_rate(const TrainOptions& options, int64_t steps, double progress) {
  const double rise = std::min(1.0, static_cast<double>(steps + 1) / (options.warmup_steps + 1));
  const double left = std::max(0.0, 1 - progress);
  const double fall = left < options.decay_share
                          ? std::lerp(options.final_rate, 1.0, left / options.decay_share)
                          : 1;
  return options.learning_rate * rise * fall;
}

}  // namespace keima
