#include <gtest/gtest.h>

#include <cmath>
#include <future>

#include "tests/support/batches.h"
#include "tests/train/learner/training_support.h"

namespace keima {
namespace {

TEST(Staging, AppliesSymmetriesToInputsAndEveryTarget) {
  const Model model = network_with_every_head(3, 7);
  TrainingBatch batch = random_batch(model, 3, 2, 5, 1);
  const TrainingBatch upright = batch;
  // The last is not its own inverse.
  batch.symmetries = {0, 1, 2, 3, 4, 5, 6, 2, 1, 0, 5, 4, 3, 6, 1, 2, 3, 4, 5, 0, 6};
  batch.symmetry_of_row = {2, 0, 1, 2, 1};

  const auto learner = make_learner(model);
  const Losses losses = learner->measure(batch);
  expect_near(losses, learner->measure(with_symmetries_applied(batch)));
  EXPECT_GT(losses.heads["reply"], 0);
  EXPECT_GT(std::abs(losses.total - learner->measure(upright).total), 1e-3);
}

TEST(Staging, PadsAndPermutesEveryWordOfThePlanes) {
  for (const int planes : {33, 70}) {
    const Model model = network_with_planes(planes);
    const auto learner = make_learner(model, kPlainDescent);
    const auto reference = [&](const TrainingBatch& batch) {
      return reference_losses(model, batch, kPlainDescent, Statistics::running);
    };
    TrainingBatch batch = random_batch(model, 3, 2, 3, 1);
    expect_near(learner->measure(pad(batch, 4, 5)), reference(batch));
    batch.symmetries = {0, 1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 0, 6};
    batch.symmetry_of_row = {1, 0, 1};
    expect_near(learner->measure(batch), reference(with_symmetries_applied(batch)));
  }
}

TEST(Staging, ABatchStagedDuringAStepOutlivesItsSource) {
  const Model model = small_network();
  const auto ahead = make_learner(model, kPlainDescent);
  const auto plain = make_learner(model, kPlainDescent);
  const auto stage = [&](int seed) { return ahead->stage(random_batch(model, 5, 5, 8, seed)); };
  auto next = std::async(std::launch::async, stage, 0);
  for (int step = 0; step < 6; ++step) {
    const std::unique_ptr<StagedBatch> batch = next.get();
    next = std::async(std::launch::async, stage, step + 1);
    expect_near(ahead->step(*batch, 1e-3), plain->step(random_batch(model, 5, 5, 8, step), 1e-3));
  }
}

}  // namespace
}  // namespace keima
