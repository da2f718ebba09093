#include "tests/net/cuda/emulator/memory.h"

#include <cstring>

namespace keima::emulator {

char* Heap::allocate(size_t bytes) {
  std::vector<Line> lines(bytes / sizeof(Line) + 1);
  char* first = lines.front().bytes;
  std::memset(lines.data(), -1, lines.size() * sizeof(Line));
  allocations_[first] = {std::move(lines), bytes};
  return first;
}

bool Heap::free(const void* memory) {
  return allocations_.erase(static_cast<const char*>(memory)) == 1;
}

bool Heap::holds(const void* first, size_t bytes, size_t missing) const {
  const char* start = static_cast<const char*>(first);
  const auto found = allocations_.lower_bound(start);
  return found != allocations_.end() &&
         start - found->first + bytes + missing <= found->second.bytes;
}

size_t Heap::used_bytes() const {
  size_t total = 0;
  for (const auto& [first, allocation] : allocations_) total += allocation.bytes;
  return total;
}

void SharedMemory::reset(int bytes) {
  words_.assign(bytes / 4, {});
  epoch_ = 1;
}

bool SharedMemory::is_near(const char* place) const {
  return place >= bytes_.get() && place < bytes_.get() + 2 * kMargin;
}

std::span<SharedMemory::Word> SharedMemory::words(const char* place, int bytes) {
  const ptrdiff_t first = place - data();
  if (first < 0 || first + bytes > 4 * std::ssize(words_))
    throw Fault("an access to shared memory is out of bounds");
  return std::span(words_).subspan(first / 4, bytes / 4);
}

void SharedMemory::read(const char* place, int bytes, int thread) {
  for (Word& word : words(place, bytes)) {
    if (word.is_arriving) throw Fault("an asynchronous copy is read before it has been waited for");
    if (word.written == 0) throw Fault("shared memory is read before it is written");
    if (word.written == epoch_ && word.writer != thread)
      throw Fault("shared memory is read with no barrier after another thread's write");
    word.reader = word.read == epoch_ && word.reader != thread ? kSeveral : thread;
    word.read = epoch_;
  }
}

void SharedMemory::write(const char* place, int bytes, int thread) {
  for (Word& word : words(place, bytes)) {
    if (word.is_arriving)
      throw Fault("an asynchronous copy is overwritten before it has been waited for");
    if ((word.written == epoch_ && word.writer != thread) ||
        (word.read == epoch_ && word.reader != thread)) {
      throw Fault("shared memory is written with no barrier after another thread's access");
    }
    word.written = epoch_;
    word.writer = thread;
  }
}

void SharedMemory::start_copy(const char* place, int bytes, int thread) {
  write(place, bytes, thread);
  for (Word& word : words(place, bytes)) word.is_arriving = true;
}

void SharedMemory::finish_copy(const char* place, int bytes) {
  for (Word& word : words(place, bytes)) {
    word.is_arriving = false;
    word.written = epoch_;
  }
}

}  // namespace keima::emulator
