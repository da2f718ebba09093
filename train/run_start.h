#pragma once

#include <optional>

#include "train/checkpoint.h"
#include "train/train_options.h"

namespace keima {

// The run's stored state. A new run starts from the `parent`, whose totals it carries on, or else
// from a random network. Throws if a stored run did not start from that parent. Writes nothing.
Checkpoint starting_point(const RunFolder& run, const RunSettings& settings,
                          const std::optional<Model>& parent);
// Gives a run that turns from a fixed set to self-play the age that a child of it would have.
void leave_fixed_set(const RunSettings& settings, Model& network);

}  // namespace keima
