#pragma once

#include <functional>

#include "train/run/run_folder.h"
#include "train/run/train_options.h"

namespace keima {

// The network that a new one has to beat, if the run has a gate. A damaged one is set aside.
std::optional<Model> gate_holder(const RunFolder& run, const RunSettings& settings);

// Whether a generation scores well enough against the run's latest network to replace it.
// Games are stored, so after a stop, which gives false, it goes on from them.
bool passes_gate(const RunFolder& run, const RunSettings& settings, int candidate, int holder,
                 int visits, const std::function<bool()>& should_stop);

}  // namespace keima
