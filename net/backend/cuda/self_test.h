#pragma once

#include "net/backend/cuda/module.h"

namespace keima::cuda {

// The emulator cannot show that a card's instructions do what both it and the kernels assume. This
// tries each on the card, with exact arithmetic, and throws an Error that names a wrong result.
void test_primitives(const Context& context, const Module& module, Handle stream);

}  // namespace keima::cuda
