#pragma once

#include "net/graph/model.h"

namespace keima {

// The same function, with every value multiplied by `factor` wherever the weights alone can do so.
// That leaves out the inputs, the outputs, the queries and keys of attention, and the values next
// to a mish or a SiLU. A power of two causes no rounding.
Model scale_activations(Model model, float factor);

}  // namespace keima
