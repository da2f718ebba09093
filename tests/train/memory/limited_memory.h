#pragma once

#include <cstdint>
#include <functional>

// LibTorch's CPU tensors come from an allocator that counts them, and that runs out as a GPU's
// does.
namespace keima {

int64_t tensor_bytes();
// The most that tensors took while `work` ran, beyond what they took before it.
int64_t peak_bytes_of(const std::function<void()>& work);

// While it lives, tensors may take this much more than they do now.
class MemoryLimit {
 public:
  explicit MemoryLimit(int64_t more_bytes);
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit();
};

// Refuses one of the allocations of `work`, counted from 0. False if it made too few. Scalars do
// not count, since they stay on the host when a GPU works.
bool refusing_allocation(int number, const std::function<void()>& work);

}  // namespace keima
