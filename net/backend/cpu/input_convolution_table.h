#pragma once

#include <cstdint>
#include <vector>

#include "net/backend/cpu/weights.h"
#include "net/backend/packed_planes.h"

namespace keima::cpu {

// The distinct words of one board's planes, for a convolution of those planes.
struct InputPatternTable {
  struct Pattern {
    uint32_t bits = 0;
    uint32_t first_plane = 0;  // The plane that bit 0 stands for.
  };

  // Fills all but the sums, for which it makes room.
  void index(const uint32_t* planes, size_t width, size_t height, const InputFilters& filters);

  std::vector<Pattern> patterns;  // The first has no bits.
  // [words, lines, stride]: where each word's pattern starts in `sums`, with a border of zeros.
  std::vector<uint32_t> starts;
  size_t stride = 0;
  size_t word_stride = 0;
  Floats sums;  // [patterns, blocks of outputs, taps, kBlock]
};

}  // namespace keima::cpu
