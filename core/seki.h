#pragma once

#include <array>

#include "core/cell_map.h"

namespace keima {

// A group is all of one side's area that is joined, or could be through neutral points. It is in
// seki if it touches a few neutral points or kos, and has no room for two eyes.
struct Groups {
  CellMap<bool> in_seki;
  std::array<int, 2> living = {};  // Each side's other groups.
};

// `owners` is the area of each side, once the dead stones are off.
Groups survey_groups(const Board& board, const Owners& owners);

}  // namespace keima
