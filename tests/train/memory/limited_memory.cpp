#include "tests/train/memory/limited_memory.h"

#include <c10/core/CPUAllocator.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <utility>

namespace keima {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

class CountingAllocator final : public c10::Allocator {
 public:
  // Never destroyed, since tensors may outlive `main`.
  static CountingAllocator& only() {
    static CountingAllocator& allocator = *new CountingAllocator;
    return allocator;
  }

  c10::DataPtr allocate(size_t size) override {
    const auto bytes = static_cast<int64_t>(size);
    const std::scoped_lock lock(mutex);
    const bool counts_down = size > sizeof(double) && until_refusal >= 0;
    if (counts_down) --until_refusal;
    const bool is_refused = counts_down && until_refusal < 0;
    TORCH_CHECK_WITH(OutOfMemoryError, !is_refused && used + bytes <= limit, "out of memory");
    peak = std::max(peak, used += bytes);
    auto* block = static_cast<Header*>(
        std::aligned_alloc(sizeof(Header), (size / sizeof(Header) + 2) * sizeof(Header)));
    block->bytes = bytes;
    return {block + 1, block + 1, release, c10::kCPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* to, const void* from, size_t size) const override {
    default_copy_data(to, from, size);
  }

  std::mutex mutex;
  int64_t used = 0;
  int64_t peak = 0;
  int64_t limit = kUnlimited;
  int until_refusal = -1;

 private:
  struct alignas(64) Header {
    int64_t bytes;
  };

  CountingAllocator() { c10::SetCPUAllocator(this, /*priority=*/1); }

  static void release(void* data) {
    if (data == nullptr) return;
    Header* block = static_cast<Header*>(data) - 1;
    const std::scoped_lock lock(only().mutex);
    only().used -= block->bytes;
    std::free(block);
  }
};

CountingAllocator& allocator = CountingAllocator::only();

template <typename Value>
Value replace(Value& field, Value value) {
  const std::scoped_lock lock(allocator.mutex);
  return std::exchange(field, value);
}

}  // namespace

int64_t tensor_bytes() {
  const std::scoped_lock lock(allocator.mutex);
  return allocator.used;
}

int64_t peak_bytes_of(const std::function<void()>& work) {
  const int64_t before = tensor_bytes();
  replace(allocator.peak, before);
  work();
  return replace(allocator.peak, before) - before;
}

MemoryLimit::MemoryLimit(int64_t more_bytes) {
  replace(allocator.limit, tensor_bytes() + more_bytes);
}

MemoryLimit::~MemoryLimit() { replace(allocator.limit, kUnlimited); }

bool refusing_allocation(int number, const std::function<void()>& work) {
  replace(allocator.until_refusal, number);
  work();
  return replace(allocator.until_refusal, -1) < 0;
}

}  // namespace keima
