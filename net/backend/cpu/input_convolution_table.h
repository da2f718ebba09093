#pragma once

#include <cstdint>
#include <vector>

#include "net/backend/cpu/weights.h"

namespace keima::cpu {

// One board's points by their words of planes, for a convolution of those planes.
struct StencilTable {
  // Fills all but the sums, for which it makes room.
  void index(const uint32_t* planes, size_t width, size_t height, const Stencil& filters);

  std::vector<uint32_t> words;   // The different ones. The first is zero.
  std::vector<uint32_t> starts;  // Of each point's word in `sums`, with a border of zeros.
  size_t stride = 0;
  Floats sums;  // [words, blocks of outputs, taps, kBlock]
};

}  // namespace keima::cpu
