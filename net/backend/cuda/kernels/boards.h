#pragma once

#include "net/backend/cuda/kernels/primitives.h"
#include "net/backend/cuda/kernels/program.h"

namespace keima::cuda {

// The boards that a step works on, and where their values are.
struct Boards {
  int first;  // Its row in the batch.
  int count;
  int area;
  char* values;
  int group_bytes;

  KEIMA_DEVICE int points() const { return count * area; }
  KEIMA_DEVICE char* spatial(int value, int group, int point) const {
    return values + (value + group * group_bytes + point * kPointBytes);
  }
  KEIMA_DEVICE char* vector(int value, int channels, int board, int channel) const {
    return values + (value + (board * channels + channel) * kFloatBytes);
  }
};

KEIMA_DEVICE int smaller(int a, int b) { return a < b ? a : b; }

// A NaN stays one, so that an overflow reaches the outputs and is noticed.
KEIMA_DEVICE float activate(const Step& step, float x) { return step.relu != 0 && x < 0 ? 0 : x; }

}  // namespace keima::cuda
