#pragma once

#include <vector>

#include "net/model.h"

namespace keima::cpu {

// An int16 product rounds all channels of a vector to one unit, so a large channel drowns the rest.
// Both functions predict the size of each channel from the weights alone.

// Moves powers of two between the layers that write a channel and those that read it, so that 3x3
// convolutions see channels of like size. The model's function stays the same.
void equalise_channels(Model& model);

// The 3x3 convolutions whose channels are so uneven that int16 would give a large error.
std::vector<int> layers_unfit_for_int16(const Model& model);

}  // namespace keima::cpu
