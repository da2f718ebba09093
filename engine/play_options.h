#pragma once

#include <algorithm>

#include "base/options.h"
#include "net/eval/komi_adapter.h"
#include "search/leaf_quota.h"

namespace keima {

// KataGo's networks were trained up to this.
constexpr double kMaxPlayoutAdvantage = 3;
constexpr int kFullLevel = 10;

// The settings of a Player that users can change.
struct PlayOptions {
  double visits = 1600;
  double seconds = kNoLimit;
  int level = kFullLevel;
  int batch_size = kAutomaticBatch;
  double komi_reach = kUsualKomiReach;
  double playout_advantage = 0;
  bool early_stop = true;
  // The keys of these four are in [gtp].
  double lag = 0.3;
  double clock_seconds = 60;
  double resign_winrate = 0.02;
  double opening_temperature = 0.6;

  void declare(Options& options);
  int visit_limit() const { return static_cast<int>(std::min(visits, 2e9)); }
};

}  // namespace keima
