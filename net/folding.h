#pragma once

#include "net/model.h"

namespace keima {

// The same function for inference, with each normalisation folded into the convolution before it
// (through a broadcast of a linear layer too). One that cannot be folded stays.
Model fold_normalisation(Model model);

}  // namespace keima
