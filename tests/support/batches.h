#pragma once

#include "train/learner/learner.h"

namespace keima {

// The slow and obvious way to do what a learner does on its device.
inline TrainingBatch turned(const TrainingBatch& batch) {
  const size_t moves = batch.input.width * batch.input.height + 1;
  const auto turn = [&](const auto& from, auto& to) {
    const size_t width = from.size() / batch.input.count;
    for (size_t i = 0; i < from.size(); ++i) {
      const size_t row = i / width;
      to[i] = from[row * width + batch.symmetries[batch.symmetry_of_row[row] * moves + i % width]];
    }
  };
  TrainingBatch result = batch;
  turn(batch.input.planes, result.input.planes);
  turn(batch.policy, result.policy);
  turn(batch.reply, result.reply);
  turn(batch.ownership, result.ownership);
  result.symmetries.clear();
  result.symmetry_of_row.clear();
  return result;
}

}  // namespace keima
