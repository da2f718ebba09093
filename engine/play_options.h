#pragma once

#include <algorithm>

#include "base/options.h"

namespace keima {

// KataGo's networks were trained up to this.
constexpr double kMaxPlayoutAdvantage = 3;
constexpr int kFullLevel = 10;

// How hard a player thinks.
struct PlayOptions {
  double visits = 1600;
  double seconds = kNoLimit;
  int level = kFullLevel;
  int batch_size = 8;
  bool exact_endgames = true;
  double komi_reach = 8;
  double playout_advantage = 0;

  void declare(Options& options);
  int visit_limit() const { return static_cast<int>(std::min(visits, 2e9)); }
};

}  // namespace keima
