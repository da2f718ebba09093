#pragma once

#include <string>

#include "base/options.h"

namespace keima {

// The other keys of [gtp] are the Player's, in PlayOptions.
struct GtpOptions {
  bool ponder = false;
  std::string name = "Keima";
  std::string version;  // Empty for Keima's own.

  void declare(Options& options);
};

}  // namespace keima
