#pragma once

#include <vector>

#include "net/graph/model.h"

namespace keima::cpu {

// An int16 product quantises all channels of a vector with one scale, so a large channel drowns the
// rest. Both functions predict the size of each channel from the weights alone.

// Moves powers of two between the layers that write a channel and those that read it, so that
// int16 layers see channels of like size. The model's function stays the same.
void equalise_channels(Model& model);

// Attention, and the convolutions that int16 speeds up, but for those whose channels are so uneven
// that it would give a large error.
std::vector<int> nodes_fit_for_int16(const Model& model);

}  // namespace keima::cpu
