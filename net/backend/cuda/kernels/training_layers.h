#pragma once

#include "net/backend/cuda/kernels/program.h"

// What the learner tells its kernels. A spatial value is bf16, as LibTorch holds it:
// [board][point][channel], with a multiple of eight channels. All the rest is fp32.
namespace keima::cuda {

// A thread takes one group of channels, so a block must have a thread for each.
constexpr int kMostTrainedChannels = kThreads * kGroupChannels;
constexpr int kTrainingSharedBytes = 4 * kMostTrainedChannels * kFloatBytes;

struct Spatial {
  int boards;
  int area;
  int channels;
  Memory mask;  // bf16 [board][point], and 0 beyond a smaller board's edge. Null if there is none.
};

// A batch normalisation, and then a skip connection and a ReLU if it has them.
struct NormLayer {
  Spatial shape;
  int relu;
  float points;  // Of all the boards.
  float epsilon;
  float statistics_rate;

  Memory input;
  Memory residual;  // It may be null, as may its gradient.
  Memory output;
  Memory weight;
  Memory bias;
  Memory running_mean;
  Memory running_variance;
  Memory statistics;  // [2][channel]: the batch's mean, and the reciprocal of its deviation.
  Memory board_sums;  // [board][2][channel]

  Memory output_gradient;
  Memory input_gradient;
  Memory residual_gradient;
  Memory parameter_gradients;  // [2][channel]: the bias's, and then the weight's.
};

struct PoolLayer {
  Spatial shape;
  Memory spatial;  // The input, or its gradient.
  Memory pooled;   // [board][2][channel]: the means and the maxima, or their gradients.
  Memory sources;  // [board][2][channel]: the number of points, and the first one at the maximum.
};

}  // namespace keima::cuda
