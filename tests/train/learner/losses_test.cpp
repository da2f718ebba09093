#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/train/learner/training_support.h"

namespace keima {
namespace {

TEST(Losses, MatchTheirDefinitions) {
  const LearnerSettings settings = {.head_weights = head_weights(0.7, 2, 3), .score_delta = 0.2};
  const Model model = network_with_every_head(3, 7);
  const TrainingBatch batch = random_batch(model, 5, 3, 9, 1);
  const auto learner = make_learner(model, settings);
  expect_near(learner->measure(batch),
              reference_losses(model, batch, settings, Statistics::running));
  expect_near(learner->step(batch, 1e-3),
              reference_losses(model, batch, settings, Statistics::batch));
}

TEST(Losses, LeaveOutTargetsThatAreNotKnown) {
  const Model model = network_with_every_head(3, 7);
  const TrainingBatch known = random_batch(model, 4, 3, 2, 1);
  const Losses whole = reference_losses(model, known, {}, Statistics::running);
  const auto learner = make_learner(model, {});
  for (const Head& head : all_heads()) {
    const auto expect_share = [&](const TrainingBatch& batch, double share) {
      Losses expected = whole;
      expected.heads[head] *= share;
      expected.total -= (1 - share) * head.weight * whole.heads[head];
      expect_near(learner->measure(batch), expected);
    };
    TrainingBatch unknown = known;
    std::ranges::fill(unknown.targets[head].values, 0);
    TrainingBatch both = join(known, unknown);
    both.targets[head].known = {1, 1, 0, 0};
    expect_share(both, 0.5);
    both.targets[head] = {};
    expect_share(both, 0);
  }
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
  Losses mean = {.total = (a.total + b.total) / 2};
  for (const Head& head : all_heads()) mean.heads[head] = (a.heads[head] + b.heads[head]) / 2;
  expect_near(learner->measure(join(pad(small, 5, 5), large)), mean);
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
