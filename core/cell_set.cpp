#include "core/cell_set.h"

#include <initializer_list>

namespace keima {
namespace {

constexpr Slices slices_of(std::initializer_list<int> steps) {
  Slices slices = {};
  for (int centre = 0; centre < 64; ++centre) {
    for (const int step : steps) {
      const int index = 64 * (centre + 1) * kSliceSpacing + centre + step;
      slices[index / 64] |= uint64_t{1} << index % 64;
    }
  }
  return slices;
}

}  // namespace

constexpr Slices kSingleCells = slices_of({0});

constexpr std::array<Slices, kMaxSize + 2> kCrosses = [] {
  std::array<Slices, kMaxSize + 2> crosses = {};
  for (int stride = kMinSize + 1; stride <= kMaxSize + 1; ++stride)
    crosses[stride] = slices_of({-stride, -1, 0, 1, stride});
  return crosses;
}();

}  // namespace keima
