#include "net/backend/cpu/input_convolution_table.h"

#include <algorithm>
#include <array>

namespace keima::cpu {

void StencilTable::index(const uint32_t* planes, size_t width, size_t height,
                         const Stencil& filters) {
  const size_t border = filters.side / 2;
  const auto known_planes = static_cast<uint32_t>((uint64_t{1} << filters.planes) - 1);
  const size_t size = filters.taps.size() / filters.planes;
  stride = width + 2 * border;
  starts.assign(stride * (height + 2 * border), 0);
  words.assign(1, 0);
  // A word that loses its slot is only listed again.
  std::array<uint32_t, 256> slots = {};
  for (size_t y = 0; y < height; ++y) {
    for (size_t x = 0; x < width; ++x) {
      const uint32_t word = planes[y * width + x] & known_planes;
      uint32_t& number = slots[word * 0x9e3779b1U >> 24];
      if (words[number] != word) {
        number = words.size();
        words.push_back(word);
      }
      starts[(y + border) * stride + x + border] = number * size;
    }
  }
  sums.resize(std::max(sums.size(), words.size() * size));
}

}  // namespace keima::cpu
