#pragma once

#include <cstdint>
#include <vector>

#include "net/backend/backend.h"

namespace keima {

// Rows with their targets, all for the side to move. A board smaller than the batch's lies in the
// top left corner, with zeros around it; plane 0 marks the points that are on the board.
struct TrainingBatch {
  InputRows input;
  bool padded = false;           // Whether any board is smaller than the batch's.
  std::vector<float> policy;     // [count, area + 1]: probabilities, pass last.
  std::vector<float> reply;      // The same for the next move, zero where unknown. May be empty.
  std::vector<float> value;      // [count, 3]: probabilities of win, draw and loss.
  std::vector<float> score;      // [count], in units of score_unit(the row's own area).
  std::vector<float> ownership;  // [count, area], from -1 to 1.
  // [count, 2]: 1 where a row's score, and its ownership, is known. Empty if all are.
  std::vector<float> known;
  // The learner turns the rows on its own device, if these are not empty.
  std::vector<int32_t> symmetries;       // [any, area + 1]: the point that each point shows.
  std::vector<int32_t> symmetry_of_row;  // [count]
};

}  // namespace keima
