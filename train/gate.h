#pragma once

#include <functional>

#include "train/run_folder.h"
#include "train/train_options.h"

namespace keima {

// Whether a generation scores well enough against the run's latest network to replace it.
// Games are stored, so after a stop, which gives false, it goes on from them.
bool passes_gate(const RunFolder& run, const RunSettings& settings, int candidate, int holder,
                 int visits, const std::function<bool()>& should_stop);

}  // namespace keima
