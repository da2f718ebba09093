#pragma once

#include <cstdint>
#include <span>

#include "core/move.h"
#include "net/graph/model.h"
#include "train/data/training_batch.h"

namespace keima {

// What a learner leaves free on its GPU. Self-play will hold a second network while it changes
// generation, and rating games bring more networks and other batch sizes.
constexpr int64_t kSpareGpuBytes = int64_t{2} << 30;

// A batch of empty boards that needs as much memory as any batch of these shapes can.
TrainingBatch trial_batch(const Model& network, std::span<const Shape> shapes, int rows);

}  // namespace keima
