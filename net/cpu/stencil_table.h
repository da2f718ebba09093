#pragma once

#include <cstdint>
#include <vector>

#include "net/cpu/weights.h"

namespace keima::cpu {

// One board's points by their words of planes, for a convolution of those planes.
struct StencilTable {
  // Fills all but the sums, for which it makes room.
  void index(const uint32_t* planes, size_t width, size_t height, const Stencil& filters);
  // The top left of the square of numbers around a point.
  const uint32_t* window(size_t x, size_t y) const { return &numbers[y * stride + x]; }

  std::vector<uint32_t> words;    // The different ones. The first is zero.
  std::vector<uint32_t> numbers;  // Each point's place in `words`, with a border of zeros.
  size_t stride = 0;
  Floats sums;  // [words, taps, outputs]
};

}  // namespace keima::cpu
