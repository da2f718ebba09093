#pragma once

#include <algorithm>

#include "base/options.h"

namespace keima {

// How hard a player thinks.
struct PlayOptions {
  double visits = 1600;
  double seconds = kNoLimit;
  int batch_size = 8;
  double komi_reach = 8;

  void declare(Options& options);
  int visit_limit() const { return static_cast<int>(std::min(visits, 2e9)); }
};

}  // namespace keima
