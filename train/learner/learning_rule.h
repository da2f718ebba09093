#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "train/learner/learner.h"

// The numbers and checks of a training step, which every learner follows.
namespace keima {

constexpr double kAdamBeta2 = 0.99;
constexpr double kAdamEpsilon = 1e-8;
// Small enough to mean nothing, and large enough that its square is a normal float.
constexpr double kNegligible = 1e-15;

// It moves the singular values of an update to about 1, and keeps its singular vectors. The
// coefficients of its Newton-Schulz iteration give up convergence for a steep start.
struct Muon {
  static constexpr int kIterations = 5;
  static constexpr double kLinear = 3.4445;
  static constexpr double kCubic = -4.7750;
  static constexpr double kQuintic = 2.0315;
  static constexpr double kSmallestNorm = 1e-7;

  // It takes the filters, and the 1x1 convolutions of the trunk's blocks. AdamW takes the rest.
  static bool trains(const Node& node) {
    return node.op == Op::conv && (node.kernel > 1 || node.name.starts_with("block"));
  }
  // Brings such an update to the size of a typical one of Adam's, so that they share one rate.
  static double scale(int64_t rows, int64_t columns);
};

// A head, with its places in a Model's outputs.
struct TrainedHead {
  const Head* head = nullptr;
  double weight = 0;
  int output = 0;
  int pass_output = -1;  // For a head over moves.
  double huber_delta = 0;
};

// The model's heads, in the order of the table. Throws an Error if the model lacks a required
// output, or has one of the wrong shape.
std::vector<TrainedHead> trained_heads(const Model& model, const LearnerSettings& settings);

void require_valid(const LearnerSettings& settings, int threads);
void require_learning_rate(double rate);

// How far the step after so many moves the running statistics, and the average of the weights.
double statistics_rate(double steps);
double averaging_rate(int average_steps, double steps);

// Each part of a split batch is normalised by its own statistics, which fewer rows make too noisy.
constexpr int kLeastPartRows = 16;
inline int most_parts(int rows) { return std::max(1, rows / kLeastPartRows); }

struct BatchPart {
  int first_row = 0;
  int rows = 0;
  double share = 1;  // Every loss is a mean over rows, so this weighs its losses and gradient.
  double share_after = 0;

  // The parts move the running statistics one after another. At these rates, they end where one
  // move at `rate` towards the mean of the parts' statistics would.
  double statistics_rate(double rate) const;
};

// Into `count` parts, or most_parts if that is fewer. Their sizes differ by one row at most.
std::vector<BatchPart> split_batch(int rows, int count);

// The factor for a step's gradient. Throws a NotFiniteError unless all three are finite.
double clipping(const Losses& losses, double gradient_norm, double sum_of_statistics);

}  // namespace keima
