#pragma once

// All that the kernels ask of a GPU. Each has one definition for NVRTC, in ptx.h, and one in the
// tests' emulator, so the rest of this folder is plain C++ that runs on both.
//
//   thread_index, block_index, block_count, shared_memory
//   load, store              One aligned access to shared or global memory.
//   barrier                  Waits for the whole block, and publishes its writes to it.
//   copy_async               Starts to copy 16 bytes from global to shared memory.
//   commit_copies            Closes a group of this thread's copies.
//   wait_for_copies<N>       Waits until at most N of this thread's groups are unfinished.
//   load_matrices            Each lane names a 16-byte row, and the warp gets four 8x8 matrices.
//   multiply_add             Adds a 16x16 by 16x8 product of fp16 to the warp's fp32 sums.
//   shuffle_xor              Gives the value of the lane whose number differs by those bits.
//   to_halves, from_halves   Convert two floats to a word of fp16, and back.
//   to_bfloats, from_bfloats The same for bf16.
//   square_root

namespace keima::cuda {

// It is aligned to its size, so that it moves in one access.
template <typename Element, int Count>
struct alignas(sizeof(Element) * Count) Pack {
  Element at[Count];
};

using Float2 = Pack<float, 2>;
using Float4 = Pack<float, 4>;
using Word4 = Pack<unsigned, 4>;

}  // namespace keima::cuda

#ifdef __CUDACC_RTC__
#include "net/backend/cuda/kernels/ptx.h"
#else
#include "emulated_primitives.h"
#endif
