#pragma once

#include <functional>
#include <vector>

#include "base/files.h"
#include "train/training_row.h"

namespace keima {

// Of a fixed set's games, in the order that they are read, each such one is not trained on.
constexpr int kHeldOutEvery = 20;

// Visits the rows of each game under a path: self-play's records, or else SGF files by name. A
// repeat is left out, under any symmetry. So is an SGF game that cannot be replayed, with a
// warning.
void read_fixed_games(const Path& root, const Encoder& encoder, const TargetOptions& targets,
                      const std::function<void(std::vector<TrainingRow>)>& visit);

}  // namespace keima
