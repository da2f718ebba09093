#pragma once

#include <cstdint>
#include <vector>

#include "train/learner/learner.h"

namespace keima::cpu {

// A few rows of one size, which go through each phase of a step together. They have had their
// symmetries applied, and are laid out as a TrainingBatch of that size is.
struct Chunk {
  int width = 0;
  int height = 0;
  int tile_side = 0;
  size_t rows = 0;
  std::vector<uint32_t> planes;
  std::vector<float> globals;
  PerHead<HeadTargets> targets;

  size_t area() const { return width * height; }
};

struct CpuBatch final : StagedBatch {
  std::vector<Chunk> chunks;
  size_t rows = 0;
  size_t points = 0;
};

// `channels` is the network's width. No row is left padded, and the threads can share the chunks
// evenly.
CpuBatch cut_into_chunks(const TrainingBatch& batch, const Model& model, size_t channels,
                         size_t threads);

}  // namespace keima::cpu
