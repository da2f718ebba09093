#pragma once

// The primitives on a GPU of compute capability 8.0 or later. Only primitives.h includes this.

#include "net/backend/cuda/kernels/program.h"

#define KEIMA_DEVICE __device__ __forceinline__
// With one block on a multiprocessor, each thread may have 255 registers.
#define KEIMA_KERNEL(blocks) extern "C" __global__ __launch_bounds__(kThreads, blocks)
#define KEIMA_UNROLL _Pragma("unroll")
#define KEIMA_UNROLL_FOUR _Pragma("unroll 4")
#define KEIMA_NO_UNROLL _Pragma("unroll 1")

namespace keima::cuda {

KEIMA_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
KEIMA_DEVICE int block_index() { return static_cast<int>(blockIdx.x); }
KEIMA_DEVICE int block_count() { return static_cast<int>(gridDim.x); }

KEIMA_DEVICE char* shared_memory() {
  extern __shared__ __align__(128) char bytes[];
  return bytes;
}

KEIMA_DEVICE unsigned shared_address(const char* place) {
  return static_cast<unsigned>(__cvta_generic_to_shared(place));
}

template <typename Value>
KEIMA_DEVICE Value load(const char* place) {
  return *reinterpret_cast<const Value*>(place);
}

template <typename Value>
KEIMA_DEVICE void store(char* place, Value value) {
  *reinterpret_cast<Value*>(place) = value;
}

KEIMA_DEVICE void barrier() { __syncthreads(); }

KEIMA_DEVICE void copy_async(char* to, const char* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
               :
               : "r"(shared_address(to)), "l"(__cvta_generic_to_global(from))
               : "memory");
}

KEIMA_DEVICE void commit_copies() { asm volatile("cp.async.commit_group;" : : : "memory"); }

template <int Unfinished>
KEIMA_DEVICE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" : : "n"(Unfinished) : "memory");
}

KEIMA_DEVICE Word4 load_matrices(const char* row) {
  Word4 words;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.at[0]), "=r"(words.at[1]), "=r"(words.at[2]), "=r"(words.at[3])
               : "r"(shared_address(row))
               : "memory");
  return words;
}

KEIMA_DEVICE void multiply_add(Float4& sums, const Word4& a, unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums.at[0]), "+f"(sums.at[1]), "+f"(sums.at[2]), "+f"(sums.at[3])
      : "r"(a.at[0]), "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]), "r"(b0), "r"(b1));
}

KEIMA_DEVICE float shuffle_xor(float value, int bits) { return __shfl_xor_sync(~0U, value, bits); }

KEIMA_DEVICE unsigned to_halves(float low, float high) {
  unsigned word = 0;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  return word;
}

KEIMA_DEVICE Float2 from_halves(unsigned word) {
  Float2 pair;
  asm("{ .reg .b16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
      : "=f"(pair.at[0]), "=f"(pair.at[1])
      : "r"(word));
  return pair;
}

KEIMA_DEVICE unsigned to_bfloats(float low, float high) {
  unsigned word = 0;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  return word;
}

KEIMA_DEVICE Float2 from_bfloats(unsigned word) {
  return {{__uint_as_float(word << 16), __uint_as_float(word & 0xFFFF0000U)}};
}

KEIMA_DEVICE float square_root(float x) { return sqrtf(x); }

}  // namespace keima::cuda
