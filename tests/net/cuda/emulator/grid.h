#pragma once

#include <array>
#include <functional>
#include <source_location>
#include <string>
#include <vector>

#include "net/backend/cuda/kernels/program.h"
#include "tests/net/cuda/emulator/fibre.h"
#include "tests/net/cuda/emulator/memory.h"

namespace keima::emulator {

// An instruction that a whole warp runs together. It gets each lane's operands.
using WarpInstruction = void (*)(const std::array<void*, cuda::kLanes>& operands);

struct Copy {
  char* to;
  const char* from;
  int group;
};

struct Thread {
  Fibre fibre;
  std::source_location site;              // Of its last primitive.
  WarpInstruction instruction = nullptr;  // What it waits at. Null is a barrier.
  void* operands = nullptr;
  std::vector<Copy> copies;  // The unfinished ones.
  int committed_groups = 0;
};

// Runs a kernel's blocks one after the other, with a fibre for each thread.
struct Grid {
  const Heap* heap = nullptr;
  SharedMemory shared;
  std::array<Thread, cuda::kThreads> threads;
  int blocks = 0;
  int block = 0;
  int thread = 0;
  std::string fault;

  // Gives the first fault with its place in the source, or "".
  std::string run(const std::function<void()>& kernel, int block_count, int shared_bytes);
  Thread& current() { return threads[thread]; }
  // Called by a thread. It returns when the warp, or for a barrier the block, has met there.
  void meet(WarpInstruction instruction, void* operands, std::source_location site);

 private:
  void run_block();
  void run_warp_to_barrier(int first);
};

// The driver's lock guards it.
extern Grid the_grid;

std::string place_of(std::source_location site);

}  // namespace keima::emulator
