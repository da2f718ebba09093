#pragma once

#include <array>

#include "net/backend/cpu/tiling.h"
#include "net/backend/cpu/weights.h"
#include "train/learner/cpu/parameters.h"

namespace keima::cpu {

// A layer's weights as the kernels read them. Each step lays them out afresh, in the same memory.
struct LayerWeights {
  struct BothWays {
    Matrices forward;
    Matrices backward;  // Transposed, and for a filter reversed too.
  };

  // `values` is the whole buffer of parameters.
  void pack_matrix(const Parameter& weight, const float* values);
  void pack_filters(const Parameter& weight, const float* values, size_t tile_side);
  void pack_input_filters(const Parameter& weight, const float* values);

  BothWays matrix;
  std::array<BothWays, kTileSides> filters;
  InputFilters input_filters;
};

// Moves what GradientKernels::back_filters has summed into the whole buffer of gradients, and
// leaves zeros in its place.
void drain_window_gradient(const Parameter& weight, size_t tile_side, float* window_gradient,
                           float* gradients);

}  // namespace keima::cpu
