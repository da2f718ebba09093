#pragma once

#include <string>
#include <vector>

#include "app/parser.h"
#include "match/conditions.h"

namespace keima {

// One choice of training settings.
struct TrialSetup {
  std::string name;
  std::vector<std::string> flags;  // For `train`, with those that all trials share.
  Identity settings;               // All that decides how its runs go, but for the seed.
  GameSpec game;
};

// Those of --try, in order. Flags that `train` could not read are a UsageError.
std::vector<TrialSetup> chosen_trials(const CommandLine& line);
// The keys of `settings` on which the trials do not all agree.
std::vector<std::string> differing_keys(const std::vector<TrialSetup>& trials);

}  // namespace keima
