#pragma once

namespace keima {

// Torch has its fused convolutions only on CUDA. This gives them kernels for the CPU, so that a
// stand-in makes the same calls as a real one. It may be called any number of times.
void register_cudnn_stand_in();

}  // namespace keima
