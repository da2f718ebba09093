#pragma once

#include "net/backend/torch/graph.h"
#include "train/learner/learner.h"

namespace keima {

// As HeadTargets, with undefined tensors where that is empty. `known` is [rows, 1].
struct DeviceTargets {
  at::Tensor values;
  at::Tensor known;
};

struct DeviceBatch final : StagedBatch {
  GraphInput input;
  PerHead<DeviceTargets> targets;
  // In a padded batch, how many of input.board_points come before each row, and then all of them.
  std::vector<int64_t> points_before;

  int rows() const { return static_cast<int>(input.planes.size(0)); }
  // Views of some rows.
  DeviceBatch slice(int first_row, int count) const;
};

// The result shares no memory with `batch`. On a GPU it is ready in the order of the current
// stream.
DeviceBatch stage_batch(const TrainingBatch& batch, const Graph& graph, at::Device device);

}  // namespace keima
