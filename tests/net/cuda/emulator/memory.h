#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

namespace keima::emulator {

// What would be undefined on a GPU.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// New memory is all ones, which is a NaN in both fp16 and fp32.
class Heap {
 public:
  char* allocate(size_t bytes);
  bool free(const void* memory);
  // Whether one allocation, less `missing` bytes at its end, holds them all.
  bool holds(const void* first, size_t bytes, size_t missing = 0) const;
  size_t used_bytes() const;

 private:
  struct alignas(256) Line {
    char bytes[256];
  };
  struct Allocation {
    std::vector<Line> lines;
    size_t bytes;
  };

  std::map<const char*, Allocation, std::greater<>> allocations_;
};

// A block's shared memory. It remembers who last touched each word, so it finds every race between
// two barriers, whatever order the threads happen to run in.
class SharedMemory {
 public:
  void reset(int bytes);
  char* data() { return bytes_.get() + kMargin; }
  // A stray address near it counts too, and then fails as out of bounds.
  bool is_near(const char* place) const;

  void pass_barrier() { ++epoch_; }
  void read(const char* place, int bytes, int thread);
  void write(const char* place, int bytes, int thread);
  void start_copy(const char* place, int bytes, int thread);
  void finish_copy(const char* place, int bytes);

 private:
  static constexpr int kMargin = 1 << 20;
  static constexpr int kSeveral = -1;

  struct Word {
    int written = 0;  // In which epoch, as is the next. 0 is never.
    int read = 0;
    int16_t writer = 0;
    int16_t reader = 0;
    bool is_arriving = false;
  };

  std::span<Word> words(const char* place, int bytes);

  std::unique_ptr<char[]> bytes_ = std::make_unique_for_overwrite<char[]>(2 * kMargin);
  std::vector<Word> words_;
  int epoch_ = 1;
};

}  // namespace keima::emulator
