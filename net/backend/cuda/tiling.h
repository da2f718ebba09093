#pragma once

#include <cstdint>
#include <optional>

#include "net/backend/cuda/kernels/program.h"

namespace keima::cuda {

// What a plan must know of a card.
struct CardLimits {
  int multiprocessors = 0;
  int shared_bytes = 0;  // For one block.
};

// A tiling, with an estimate of its time. The estimate only ranks the tilings.
struct TilingChoice {
  Tiling tiling;
  int64_t clocks = 0;
};

constexpr int kMaxBlockPoints = kWarps * kWarpRows;

// For one block that holds this many points in shared memory, and has `ring_bytes` to spare.
std::optional<TilingChoice> tile_in_block(const Step& step, int points, int ring_bytes);
// For a kernel of its own, on a batch of this many points on boards of this width.
Tiling tile_in_grid(const Step& step, int points, int width, const CardLimits& card);
int blocks_in_grid(const Step& step, const Tiling& tiling, int points);

}  // namespace keima::cuda
