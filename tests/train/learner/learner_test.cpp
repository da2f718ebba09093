#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <string>

#include "base/error.h"
#include "tests/train/learner/training_support.h"

namespace keima {
namespace {

constexpr double kStepRate = 0.01;

std::string restore_error(Learner& learner, const TensorMap& state) {
  try {
    learner.restore(state);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Learner, StartsFromItsModel) {
  const Model model = small_network();
  EXPECT_TRUE(make_learner(model)->network() == model);
}

TEST(Learner, OneStepLeavesNoTraceOfTheInitialAverageOrStatistics) {
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 9, 9, 32, 1);
  const auto averaged = make_learner(model, {.average_steps = 100});
  const auto plain = make_learner(model, {.average_steps = 1});
  averaged->step(batch, kStepRate);
  plain->step(batch, kStepRate);
  EXPECT_TRUE(averaged->network() == plain->network());

  const auto still = make_learner(model);
  const double with_batch_statistics = still->step(batch, 0).total;
  EXPECT_NEAR(still->measure(batch).total, with_batch_statistics, 0.01);
}

TEST(Learner, OneStepMovesATrainedNetworksStatisticsOnlyByTheirUsualRate) {
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 9, 9, 32, 1);
  const auto fresh = make_learner(model, {.average_steps = 4});
  const auto trained = make_learner(model, {.average_steps = 4, .is_trained = true});
  fresh->step(batch, 0);
  trained->step(batch, 0);
  const Model of_the_batch = fresh->network();
  Model expected = model;
  for (auto& [name, tensor] : expected.tensors) {
    for (size_t i = 0; i < tensor.values.size(); ++i)
      tensor.values[i] += (of_the_batch.tensors.at(name).values[i] - tensor.values[i]) / 10 / 4;
  }
  expect_near(trained->network(), expected, 1e-5);
}

TEST(Learner, PublishesAMovingAverageOfWeightsAndStatistics) {
  const Model model = small_network();
  const auto averaged = make_learner(model, {.average_steps = 4});
  const auto plain = make_learner(model, {.average_steps = 1});
  Model expected;
  for (int step = 0; step < 16; ++step) {
    expected = averaged->network();
    const TrainingBatch batch = random_batch(model, 3, 3, 4, step);
    averaged->step(batch, kStepRate);
    plain->step(batch, kStepRate);
  }
  const Model latest = plain->network();
  for (auto& [name, tensor] : expected.tensors) {
    for (size_t i = 0; i < tensor.values.size(); ++i) {
      tensor.values[i] += (latest.tensors.at(name).values[i] - tensor.values[i]) / 4;
    }
  }
  expect_near(averaged->network(), expected, 1e-5);

  const TrainingBatch batch = random_batch(model, 3, 3, 4, 99);
  expect_near(averaged->measure(batch), reference_losses(expected, batch, {}, Statistics::running));
}

TEST(Learner, FindsTheGradientsOfPlanesInEveryWord) {
  constexpr float kNudge = 1e-3F;
  for (const int planes : {33, 70}) {
    const Model model = network_with_planes(planes);
    const TrainingBatch batch = random_batch(model, 3, 4, 3, 1);
    const auto learner = make_learner(model, kPlainDescent);
    learner->step(batch, 1);
    const Model after = learner->network();
    const auto step_over_slope = [&](const std::string& name, size_t index) {
      const auto loss = [&](float nudge) {
        Model nudged = model;
        nudged.tensors.at(name).values[index] += nudge;
        return reference_losses(nudged, batch, kPlainDescent, Statistics::batch).total;
      };
      const double step =
          model.tensors.at(name).values[index] - after.tensors.at(name).values[index];
      return step / ((loss(kNudge) - loss(-kNudge)) / (2 * kNudge));
    };
    // Clipping scales the whole gradient by one factor.
    const double clipping = step_over_slope("value.bias", 0);
    ASSERT_GT(clipping, 0);
    for (const auto& [name, taps] :
         {std::pair{"1x1.weight", 1}, {"3x3.weight", 9}, {"5x5.weight", 25}}) {
      for (const int plane : {31, 32, planes - 1})
        EXPECT_NEAR(step_over_slope(name, plane * taps + taps / 2) / clipping, 1, 0.01)
            << name << " " << plane;
    }
  }
}

TEST(Learner, TwoThreadsTakeTheSameStep) {
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 9, 9, 65, 1);
  const auto one = make_learner(model, kPlainDescent, 1);
  const auto two = make_learner(model, kPlainDescent, 2);
  expect_near(two->step(batch, 0.1), one->step(batch, 0.1));
  expect_near(two->network(), one->network(), 1e-3);
}

TEST(Learner, ClipsAFreakGradient) {
  LearnerSettings settings = kPlainDescent;
  settings.head_weights["value"] = 1e6;
  const Model model = small_network();
  const auto learner = make_learner(model, settings);
  learner->step(random_batch(model, 4, 4, 4, 1), 1);
  double square = 0;
  for (const auto& [name, tensor] : learner->network().tensors) {
    if (name.ends_with(".mean") || name.ends_with(".variance")) continue;
    for (size_t i = 0; i < tensor.values.size(); ++i) {
      square += std::pow(tensor.values[i] - model.tensors.at(name).values[i], 2);
    }
  }
  EXPECT_NEAR(std::sqrt(square), 20, 0.01);
}

TEST(Learner, ABadStepThrowsAndChangesNothing) {
  const Model model = small_network();
  const TrainingBatch good = random_batch(model, 4, 4, 4, 1);
  std::vector<TrainingBatch> bad(4, random_batch(model, 4, 4, 4, 2));
  bad[0].input.globals[3] = std::numeric_limits<float>::quiet_NaN();
  bad[1].targets["score"].values[1] = std::numeric_limits<float>::infinity();
  bad[2].targets["policy"].values.pop_back();
  bad[3] = {};

  const auto learner = make_learner(model);
  const auto undisturbed = make_learner(model);
  learner->step(good, kStepRate);
  undisturbed->step(good, kStepRate);
  for (const TrainingBatch& batch : bad) EXPECT_THROW(learner->step(batch, kStepRate), Error);
  EXPECT_THROW(learner->step(good, std::numeric_limits<double>::quiet_NaN()), Error);
  learner->measure(good);
  learner->step(good, kStepRate);
  undisturbed->step(good, kStepRate);
  EXPECT_TRUE(learner->network() == undisturbed->network());
  EXPECT_TRUE(learner->state() == undisturbed->state());
}

TEST(Learner, RestoreNamesABadTensorAndChangesNothing) {
  const Model model = small_network();
  const auto trained = make_learner(model);
  trained->step(random_batch(model, 4, 4, 4, 1), kStepRate);
  const TensorMap good = trained->state();
  const auto learner = make_learner(model);
  const TensorMap before = learner->state();

  for (const std::string name :
       {"steps", "weights/stem.norm.mean", "muon/steps", "muon/mean_square/value.out.bias"}) {
    const std::string prefix = "the learner's tensor '" + name + "' ";
    TensorMap state = good;
    state.at(name).values[0] = std::numeric_limits<float>::infinity();
    EXPECT_EQ(restore_error(*learner, state), prefix + "holds a value that is not finite");
    state.at(name) = {{2}, {0, 0}};
    EXPECT_TRUE(restore_error(*learner, state).starts_with(prefix + "has shape [2], not ["));
    state.erase(name);
    EXPECT_EQ(restore_error(*learner, state), prefix + "is missing");
  }
  EXPECT_TRUE(learner->state() == before);
}

TEST(Learner, TakesOnlyTheWeightsFromAnotherOptimiser) {
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 4, 4, 4, 1);
  const auto muon = make_learner(model, {.average_steps = 1});
  muon->step(batch, kStepRate);

  const LearnerSettings sgd = {.optimiser = Optimiser::sgd, .average_steps = 1};
  const auto fresh = make_learner(muon->network(), sgd);
  const auto restored = make_learner(model, sgd);
  restored->restore(muon->state());
  for (int step = 0; step < 2; ++step) {
    EXPECT_EQ(restored->step(batch, kStepRate).total, fresh->step(batch, kStepRate).total);
  }
}

TEST(Learner, RejectsWhatItCannotTrain) {
  Model model = small_network();
  EXPECT_THROW(make_learner(model, {}, 0), UsageError);
  EXPECT_THROW(make_learner(model, {.momentum = 1}), UsageError);
  EXPECT_THROW(make_learner(model, {.average_steps = 0}), UsageError);
  model.outputs[model.output_index("value")].node = model.outputs[model.output_index("pass")].node;
  EXPECT_THROW(make_learner(model), Error);
}

}  // namespace
}  // namespace keima
