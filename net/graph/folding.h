#pragma once

#include <vector>

#include "net/graph/model.h"

namespace keima {

// For each node, how many nodes and outputs read it. Only one with a single use can be fused away.
std::vector<int> count_uses(const Model& model);

// The same function for inference, with each normalisation folded into the convolution before it
// (through a broadcast of a linear layer too). One that cannot be folded stays.
Model fold_normalisation(Model model);

}  // namespace keima
