#include "tests/net/cuda/emulator/grid.h"

#include <algorithm>
#include <filesystem>

namespace keima::emulator {
namespace {

bool are_together(const Thread& a, const Thread& b) {
  if (a.fibre.is_finished() || b.fibre.is_finished())
    return a.fibre.is_finished() == b.fibre.is_finished();
  return a.instruction == b.instruction && a.site.line() == b.site.line();
}

}  // namespace

Grid the_grid;

std::string place_of(std::source_location site) {
  return std::filesystem::path(site.file_name()).filename().string() + ":" +
         std::to_string(site.line());
}

std::string Grid::run(const std::function<void()>& kernel, int block_count, int shared_bytes) {
  const std::function<void()> guarded = [&] {
    try {
      kernel();
      if (!current().copies.empty()) throw Fault("a thread ends with a copy unfinished");
    } catch (const Fault& error) {
      fault = error.what();
    }
  };
  fault.clear();
  blocks = block_count;
  // Backwards, so that a block which relied on an earlier one would show.
  for (block = blocks - 1; block >= 0; --block) {
    shared.reset(shared_bytes);
    for (Thread& each : threads) {
      each.fibre.reset(guarded);
      each.copies.clear();
    }
    run_block();
    if (!fault.empty()) return fault + ", at " + place_of(current().site);
  }
  return "";
}

void Grid::meet(WarpInstruction instruction, void* operands, std::source_location site) {
  Thread& self = current();
  self.instruction = instruction;
  self.operands = operands;
  self.site = site;
  self.fibre.suspend();
}

void Grid::run_block() {
  do {
    for (int first = 0; first < cuda::kThreads; first += cuda::kLanes) {
      run_warp_to_barrier(first);
      if (fault.empty() && !are_together(threads[0], threads[first]))
        fault = "the warps of a block are not at the same barrier";
      if (!fault.empty()) return;
    }
    shared.pass_barrier();
  } while (!threads[0].fibre.is_finished());
}

void Grid::run_warp_to_barrier(int first) {
  const Thread& leader = threads[first];
  while (true) {
    std::array<void*, cuda::kLanes> operands{};
    for (int lane = 0; lane < cuda::kLanes; ++lane) {
      thread = first + lane;
      current().fibre.resume();
      if (fault.empty() && !are_together(leader, current()))
        fault = "the lanes of a warp are not at the same instruction";
      if (!fault.empty()) return;
      operands[lane] = current().operands;
    }
    if (leader.fibre.is_finished() || leader.instruction == nullptr) return;
    leader.instruction(operands);
  }
}

}  // namespace keima::emulator
