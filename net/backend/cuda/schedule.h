#pragma once

#include <vector>

#include "net/backend/cuda/layers.h"
#include "net/backend/cuda/tiling.h"
#include "net/backend/device.h"

namespace keima::cuda {

struct Launch {
  int blocks = 0;
  int shared_bytes = 0;
};

struct ResultPlace {
  int first = 0;  // In floats, as is the next.
  int size = 0;   // It is 0 for an output that the batch does not want.
};

// How one shape of batch runs.
struct Schedule {
  Batch batch = {};  // Without its addresses.
  std::vector<Step> steps;
  std::vector<Launch> launches;  // One for each step, or one for the whole network.
  int workspace_bytes = 0;
  std::vector<ResultPlace> results;  // By the Model's outputs.
  int result_floats = 0;

  bool is_one_kernel() const { return batch.block_boards > 0; }
};

// With `one_kernel`, the whole network is one launch if a board's values fit in shared memory.
// Throws an OutOfMemoryError for a batch whose offsets would not fit an int.
Schedule schedule_batch(const Layers& network, BatchShape shape, const CardLimits& card,
                        bool one_kernel);

}  // namespace keima::cuda
