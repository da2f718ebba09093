#pragma once

#include <cstdint>

#include "train/learner/learner.h"

// The numbers and checks of a training step, which every learner follows.
namespace keima {

constexpr int kOutcomes = 3;
constexpr double kHuberDelta = 0.5;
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

  // Brings such an update to the size of a typical one of Adam's, so that they share one rate.
  static double scale(int64_t rows, int64_t columns);
};

// Places in a Model's outputs.
struct TrainedOutputs {
  // Throws an Error if the model lacks an output, or has one of the wrong shape.
  explicit TrainedOutputs(const Model& model);

  int policy;
  int pass;
  int value;
  int score;
  int ownership;
  int reply = -1;
  int reply_pass = -1;
};

void require_valid(const LearnerSettings& settings, int threads);
void require_learning_rate(double rate);

// How far the step after so many moves the running statistics, and the average of the weights.
double statistics_rate(double steps);
double averaging_rate(int average_steps, double steps);

// The factor for a step's gradient. Throws a NotFiniteError unless all three are finite.
double clipping(const Losses& losses, double gradient_norm, double sum_of_statistics);

}  // namespace keima
