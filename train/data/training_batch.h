#pragma once

#include <cstdint>
#include <vector>

#include "net/backend/backend.h"
#include "train/data/heads.h"

namespace keima {

// One head's targets for some rows.
struct HeadTargets {
  // [count, Head::size(area)], in the units of the head's output, with moves as probabilities. A
  // target that is not known is zeros. Empty if no row's is known.
  std::vector<float> values;
  std::vector<float> known;  // [count]: 1 or 0. Empty if all are known.
};

// Rows with their targets, all for the side to move. A board smaller than the batch's lies in the
// top left corner, with zeros around it; plane 0 marks the points that are on the board.
struct TrainingBatch {
  InputRows input;
  bool padded = false;  // Whether any board is smaller than the batch's.
  PerHead<HeadTargets> targets;
  // The learner applies these symmetries to the rows on its own device, if there are any.
  std::vector<int32_t> symmetries;       // [any, area + 1]: the point that each point shows.
  std::vector<int32_t> symmetry_of_row;  // [count]
};

}  // namespace keima
