#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/train/learner/training_support.h"

namespace keima {
namespace {

TEST(Losses, MatchTheirDefinitions) {
  const LearnerSettings settings = {.value_weight = 0.7, .score_weight = 2, .ownership_weight = 3};
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 5, 3, 9, 1);
  const auto learner = make_learner(model, settings);
  expect_near(learner->measure(batch),
              reference_losses(model, batch, settings, Statistics::running));
  expect_near(learner->step(batch, 1e-3),
              reference_losses(model, batch, settings, Statistics::batch));
}

TEST(Losses, LeaveOutTargetsThatAreNotKnown) {
  const Model model = small_network();
  const TrainingBatch known = random_batch(model, 4, 3, 2, 1);
  TrainingBatch unknown = known;
  std::ranges::fill(unknown.value, 0);
  std::ranges::fill(unknown.score, 0);
  TrainingBatch both = join(known, unknown);
  both.known = {1, 1, 1, 1, 0, 0, 0, 0};
  const Losses whole = reference_losses(model, known, {}, Statistics::running);
  const Losses half = make_learner(model, {})->measure(both);
  EXPECT_NEAR(half.policy, whole.policy, 1e-4);
  EXPECT_NEAR(half.value, whole.value / 2, 1e-4);
  EXPECT_NEAR(half.score, whole.score / 2, 1e-4);
  EXPECT_NEAR(half.ownership, whole.ownership / 2, 1e-4);
}

TEST(Losses, GradientMatchesFiniteDifferences) {
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 4, 3, 8, 1);
  const auto learner = make_learner(model, kPlainDescent);
  learner->step(batch, 1);
  const Model stepped = learner->network();

  for (const auto& [name, tensor] : model.tensors) {
    if (name.ends_with(".mean") || name.ends_with(".variance")) continue;
    for (const size_t i : {tensor.values.size() / 3, tensor.values.size() - 1}) {
      Model moved = model;
      float& weight = moved.tensors.at(name).values[i];
      const float below = weight - 1e-5F;
      const float above = weight + 1e-5F;
      weight = below;
      const double before = reference_losses(moved, batch, kPlainDescent, Statistics::batch).total;
      weight = above;
      const double after = reference_losses(moved, batch, kPlainDescent, Statistics::batch).total;
      EXPECT_NEAR(tensor.values[i] - stepped.tensors.at(name).values[i],
                  (after - before) / (above - below), 1e-4)
          << name << "[" << i << "]";
    }
  }
}

TEST(Padding, ChangesNeitherTheLossesNorTheStep) {
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 4, 3, 5, 1);
  const TrainingBatch padded = pad(batch, 5, 6);
  const auto plain_learner = make_learner(model, kPlainDescent);
  const auto padded_learner = make_learner(model, kPlainDescent);
  expect_near(padded_learner->measure(padded), plain_learner->measure(batch));
  expect_near(padded_learner->step(padded, 1), plain_learner->step(batch, 1));
  expect_near(padded_learner->network(), plain_learner->network(), 1e-4);
}

TEST(Padding, WeighsBoardsOfDifferentSizesEqually) {
  const Model model = small_network();
  const TrainingBatch small = random_batch(model, 2, 3, 2, 1);
  const TrainingBatch large = random_batch(model, 5, 5, 2, 2);
  const auto learner = make_learner(model);
  const Losses a = learner->measure(small);
  const Losses b = learner->measure(large);
  expect_near(learner->measure(join(pad(small, 5, 5), large)),
              {(a.total + b.total) / 2, (a.policy + b.policy) / 2, (a.value + b.value) / 2,
               (a.score + b.score) / 2, (a.ownership + b.ownership) / 2});
}

TEST(Padding, WorksInBf16) {
  if (!is_testing_torch()) GTEST_SKIP() << "the native learner has only fp32";
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 4, 3, 16, 1);
  const double exact = reference_losses(model, batch, {}, Statistics::batch).total;
  const auto learner = make_learner(model, {}, 1, Precision::bf16);
  const double error = std::abs(learner->step(pad(batch, 5, 6), 1e-3).total - exact);
  EXPECT_LT(error, 0.05);
  EXPECT_GT(error, 1e-5);
}

}  // namespace
}  // namespace keima
