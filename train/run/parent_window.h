#pragma once

#include "train/run/checkpoint.h"
#include "train/run/train_options.h"

namespace keima {

// Copies into a new run the games that were in the replay window when another run published
// `network`, the new run's parent. `source` is that run's folder, or the network's file in it.
// Does nothing for a network that is in no run.
void inherit_window(const RunFolder& run, const RunSettings& settings, const Path& source,
                    const Model& network);

}  // namespace keima
