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
};

// The result shares no memory with `batch`. On a GPU it is ready in the order of the current
// stream.
DeviceBatch stage_batch(const TrainingBatch& batch, const Graph& graph, at::Device device);

}  // namespace keima
