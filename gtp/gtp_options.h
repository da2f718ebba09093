#pragma once

#include <string>

#include "base/options.h"

namespace keima {

struct GtpOptions {
  double lag = 0.3;
  double clock_seconds = 60;
  bool ponder = false;
  double resign_winrate = 0.02;
  double opening_temperature = 0.6;
  std::string name = "Keima";
  std::string version;  // Empty for Keima's own.

  void declare(Options& options);
};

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
