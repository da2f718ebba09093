#pragma once

#include <optional>

#include "train/run/checkpoint.h"
#include "train/run/train_options.h"

namespace keima {

// The run's `stored` state. A new run starts from the `parent`, whose totals it carries on, or else
// from a random network. Throws if a stored run did not start from that parent. Writes nothing.
Checkpoint starting_point(const RunFolder& run, const RunSettings& settings,
                          std::optional<Checkpoint> stored, const std::optional<Model>& parent);
bool is_untrained(const Model& network);
// The network_name of the network that its run began from, if any.
std::optional<std::string> parent_name(const Model& network);
// Whether the network has the head, or training under these options will add it.
bool will_have_head(const NetOptions& options, const Model& network, const Head& head);
// What a network says of the self-play that follows the `earlier` network.
SelfplayOrigin selfplay_origin(const RunSettings& settings, const Model& earlier);
// Gives a run that turns from a fixed set to self-play the age that a child of it would have.
void leave_fixed_set(const RunSettings& settings, Model& network);

}  // namespace keima
