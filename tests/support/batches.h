#pragma once

#include "train/learner/learner.h"

namespace keima {

// The slow and obvious way to do what a learner does on its device.
inline TrainingBatch with_symmetries_applied(const TrainingBatch& batch) {
  const size_t moves = batch.input.width * batch.input.height + 1;
  const auto permute = [&](const auto& from, auto& to, size_t board_size) {
    const size_t row_size = from.size() / batch.input.count;
    for (size_t i = 0; i < from.size(); ++i) {
      const size_t point = i % board_size;
      to[i] =
          from[i - point + batch.symmetries[batch.symmetry_of_row[i / row_size] * moves + point]];
    }
  };
  TrainingBatch result = batch;
  permute(batch.input.planes, result.input.planes, moves - 1);
  for (const Head& head : all_heads()) {
    if (head.is_spatial())
      permute(batch.targets[head].values, result.targets[head].values, head.size(moves - 1));
  }
  result.symmetries.clear();
  result.symmetry_of_row.clear();
  return result;
}

}  // namespace keima
