#pragma once

#include <cstdint>

#include "net/graph/model.h"

namespace keima {

// The same layers with random weights, under which every weight and bias moves the outputs, and
// values stay near 1 at any depth. A real network would hide faults: a new one has flat outputs and
// zero biases, and a grown one has whole blocks of zeros. The structure need not have tensors.
Model with_check_weights(const Model& structure, uint64_t seed);

// The same network, whose first convolution gives values far beyond the range of fp16.
Model with_overflow(Model model);

}  // namespace keima
