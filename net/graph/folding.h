#pragma once

#include <functional>
#include <vector>

#include "net/graph/model.h"

namespace keima {

// For each node, how many nodes and outputs read it. Only one with a single use can be fused away.
std::vector<int> count_uses(const Model& model);

// The same function for inference, with each normalisation folded into the convolution before it
// (through a broadcast of a linear layer too). One that cannot be folded stays.
Model fold_normalisation(Model model);

// Keeps the outputs whose indices pass the test, in their order, and only the layers that they
// need.
Model keep_outputs(Model model, const std::function<bool(size_t output)>& is_kept);

}  // namespace keima
