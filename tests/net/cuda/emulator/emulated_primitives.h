#pragma once

#include <cstring>
#include <source_location>

// The host's definitions of the kernels' primitives. Only primitives.h includes this.

#define KEIMA_DEVICE inline
#define KEIMA_KERNEL(blocks) inline
#define KEIMA_UNROLL
#define KEIMA_UNROLL_FOUR
#define KEIMA_NO_UNROLL

namespace keima::cuda {

using Site = std::source_location;

int thread_index();
int block_index();
int block_count();
char* shared_memory();

void check_access(const char* place, int bytes, int alignment, bool writes, Site site);

template <typename Value>
Value load(const char* place, Site site = Site::current()) {
  check_access(place, sizeof(Value), alignof(Value), false, site);
  Value value;
  std::memcpy(&value, place, sizeof(Value));
  return value;
}

template <typename Value>
void store(char* place, Value value, Site site = Site::current()) {
  check_access(place, sizeof(Value), alignof(Value), true, site);
  std::memcpy(place, &value, sizeof(Value));
}

void barrier(Site site = Site::current());
void copy_async(char* to, const char* from, Site site = Site::current());
void commit_copies();
void finish_copies(int unfinished, Site site);

template <int Unfinished>
void wait_for_copies(Site site = Site::current()) {
  finish_copies(Unfinished, site);
}

Word4 load_matrices(const char* row, Site site = Site::current());
void multiply_add(Float4& sums, const Word4& a, unsigned b0, unsigned b1,
                  Site site = Site::current());
float shuffle_xor(float value, int bits, Site site = Site::current());
unsigned to_halves(float low, float high);
Float2 from_halves(unsigned word);
unsigned to_bfloats(float low, float high);
Float2 from_bfloats(unsigned word);
float square_root(float x);

}  // namespace keima::cuda
