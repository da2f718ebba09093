#include "net/backend/cpu/input_convolution_table.h"

#include <algorithm>
#include <array>

namespace keima::cpu {

void InputPatternTable::index(const uint32_t* planes, size_t width, size_t height,
                              const InputFilters& filters) {
  const size_t border = filters.side / 2;
  const size_t size = filters.taps.size() / filters.planes;
  stride = width + 2 * border;
  word_stride = stride * (height + 2 * border);
  starts.assign(plane_words(filters.planes) * word_stride, 0);
  patterns.assign(1, {});
  for (uint32_t first = 0; first < filters.planes; first += kPlanesPerWord) {
    const size_t plane_count = std::min(filters.planes - first, kPlanesPerWord);
    const auto known_planes = static_cast<uint32_t>((uint64_t{1} << plane_count) - 1);
    uint32_t* corner = &starts[first / kPlanesPerWord * word_stride + border * stride + border];
    // A pattern that loses its slot is only listed again.
    std::array<uint32_t, 256> slots = {};
    for (size_t y = 0; y < height; ++y) {
      for (size_t x = 0; x < width; ++x) {
        const uint32_t bits = *planes++ & known_planes;
        uint32_t& number = slots[bits * 0x9e3779b1U >> 24];
        if (patterns[number].bits != bits) {
          number = patterns.size();
          patterns.push_back({bits, first});
        }
        corner[y * stride + x] = number * size;
      }
    }
  }
  sums.resize(std::max(sums.size(), patterns.size() * size));
}

}  // namespace keima::cpu
