#pragma once

#include <cstdint>

#include "base/options.h"

namespace keima {

enum class View : uint8_t { black, white, side_to_move };

struct AnalysisOptions {
  int visits = 500;
  double seconds = kNoLimit;
  double width = 0.04;
  double playout_advantage = 0;
  View advantage_for = View::side_to_move;
  View view = View::black;
  int searches = 0;

  void declare(Options& options);
};

// KataGo flattens the root's policy by this for a given wideRootNoise.
inline double prior_temperature(double width) { return 1 + 4 * width; }

}  // namespace keima
