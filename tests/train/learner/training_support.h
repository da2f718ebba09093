#pragma once

#include <memory>

#include "tests/net/reference/reference.h"
#include "train/learner/learner.h"

namespace keima {

// Random everywhere, with a pooling block.
Model small_network();
Model network_with_every_head(int blocks, int channels);
// It has a target for each of the model's heads.
TrainingBatch random_batch(const Model& model, int width, int height, int count, uint64_t seed);
// Moves each board to the top left corner of a larger one.
TrainingBatch pad(const TrainingBatch& batch, int width, int height);
TrainingBatch join(TrainingBatch a, const TrainingBatch& b);

// The tests run on the native learner, unless KEIMA_TEST_DEVICE names a device for LibTorch's.
bool is_testing_torch();
// The precision is for LibTorch's, and is the same on any CPU.
std::unique_ptr<Learner> make_torch_learner(const Model& model, const LearnerSettings& settings,
                                            int threads = 1, Precision precision = Precision::fp32);
std::unique_ptr<Learner> make_learner(const Model& model, const LearnerSettings& settings = {},
                                      int threads = 1, Precision precision = Precision::fp32);

PerHead<double> head_weights(double value, double score, double ownership);

// With these, a step at a rate of 1 subtracts the gradient from network().
// The losses' weights are small, so that it is not clipped.
inline const LearnerSettings kPlainDescent = {.optimiser = Optimiser::sgd,
                                              .momentum = 0,
                                              .weight_decay = 0,
                                              .average_steps = 1,
                                              .head_weights = head_weights(0.8, 0.2, 1.5)};

// The losses by their definitions, from the reference interpreter. The batch must not be padded.
Losses reference_losses(const Model& model, const TrainingBatch& batch,
                        const LearnerSettings& settings, Statistics statistics);

void expect_near(const Losses& actual, const Losses& expected);
void expect_near(const Model& actual, const Model& expected, double tolerance);

}  // namespace keima
