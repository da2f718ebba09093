#pragma once

#include "net/backend/torch/graph.h"
#include "train/learner/learner.h"

namespace keima {

// The targets are laid out as TrainingBatch's.
struct DeviceBatch final : StagedBatch {
  GraphInput input;
  at::Tensor policy;
  at::Tensor reply;  // May be undefined.
  at::Tensor value;
  at::Tensor score;
  at::Tensor ownership;
  at::Tensor known;  // May be undefined.
};

// The result shares no memory with `batch`. On a GPU it is ready in the order of the current
// stream.
DeviceBatch stage_batch(const TrainingBatch& batch, const Graph& graph, at::Device device);

}  // namespace keima
