#pragma once

#include <limits>

#include "train/data/heads.h"

namespace keima {

struct TargetOptions {
  double outcome_share = 0.3;
  double td_lambda = 0.9;
  double komi_shift_share = 0;
  PerHead<bool> extra_heads = {};  // Those beyond the required ones. The network decides this.
};

// A label teaches far more than a row of self-play, so this many are safe to train a parent on.
constexpr int kAmpleLabels = 100'000;

struct WindowOptions {
  int min_rows = 4000;
  int max_rows = 1'000'000;
  // This is no setting. A window with so many rows counts as full, whatever it lacks.
  int ample_rows = std::numeric_limits<int>::max();
};

}  // namespace keima
