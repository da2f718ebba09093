#pragma once

#include "app/compare/comparison_folder.h"

namespace keima {

// Trains the runs that the folder lacks, one at a time, and goes on with one that was stopped.
// False if a signal stopped it first.
bool train_trials(const ComparisonFolder& folder, const std::vector<TrialSetup>& trials,
                  const std::vector<int64_t>& seeds, double minutes);

}  // namespace keima
