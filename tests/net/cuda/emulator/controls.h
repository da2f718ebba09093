#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

// The emulator is a libcuda.so.1 that runs the kernels' source on the host. A test sets its card,
// plants faults and reads its counts through this.
namespace keima::emulator {

struct Controls {
  int capability = 90;
  int multiprocessors = 2;
  int shared_bytes = 227 * 1024;
  size_t memory_bytes = size_t{1} << 30;

  // A place in the kernels' source is "FILE:LINE".
  std::string missing_barrier = {};
  std::string early_wait = {};  // That wait leaves one more group of copies unfinished.
  int missing_shared_bytes = 0;
  int missing_global_bytes = 0;  // From the end of each allocation.
  bool transposes_products = false;
  bool doubles_roots = false;

  std::set<std::string> barriers = {};  // The places that were reached.
  std::set<std::string> waits = {};
  int64_t launches = 0;
  int64_t products = 0;
  int64_t bank_conflicts = 0;  // In `load_matrices`.
  int64_t allocations = 0;
  int64_t pauses = 0;  // Calls that wait for all the work on the card.
};

}  // namespace keima::emulator

extern "C" __attribute__((visibility("default"))) keima::emulator::Controls& emulator_controls();
