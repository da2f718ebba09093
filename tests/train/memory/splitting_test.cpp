#include <gtest/gtest.h>

#include <cmath>

#include "net/eval/engine_options.h"
#include "net/format/network_file.h"
#include "net/graph/architecture.h"
#include "tests/support/games.h"
#include "tests/support/scratch.h"
#include "tests/train/learner/training_support.h"
#include "tests/train/memory/limited_memory.h"
#include "train/data/replay_window.h"
#include "train/learner/cpu/cpu_learner.h"

namespace keima {
namespace {

// Takes memory away until the learner must split this batch into so many parts.
std::unique_ptr<Learner> splitting_learner(const Model& model, const LearnerSettings& settings,
                                           const TrainingBatch& batch, int parts) {
  std::unique_ptr<Learner> learner = make_torch_learner(model, settings);
  while (learner->parts() < parts) {
    const MemoryLimit limit(peak_bytes_of([&] { learner->fit(batch, 0); }) - 1);
    learner->fit(batch, 0);
  }
  EXPECT_EQ(learner->parts(), parts);
  return learner;
}

// Boards of two sizes, of which only the larger have a target for the value.
TrainingBatch mixed_batch(const Model& model, int small_rows, int large_rows, uint64_t seed) {
  TrainingBatch small = pad(random_batch(model, 3, 4, small_rows, seed), 5, 5);
  std::ranges::fill(small.targets["value"].values, 0);
  TrainingBatch batch = join(small, random_batch(model, 5, 5, large_rows, seed + 1));
  batch.targets["value"].known.assign(small_rows, 0);
  batch.targets["value"].known.resize(small_rows + large_rows, 1);
  return batch;
}

TEST(Splitting, WithoutNormalisationThePartsTakeTheWholeBatchsStep) {
  const Model model = network_with_planes(33);
  ASSERT_EQ(std::ranges::count(model.nodes, Op::norm, &Node::op), 0);
  // Its four parts differ in their rows, boards and known targets.
  const TrainingBatch batch = mixed_batch(model, 25, 42, 1);
  LearnerSettings clipped = kPlainDescent;
  clipped.head_weights["value"] = 100;
  for (const LearnerSettings& settings : {kPlainDescent, clipped}) {
    const auto split = splitting_learner(model, settings, batch, 4);
    const auto whole = make_cpu_learner(model, settings, 1);
    EXPECT_NEAR(split->measure(batch).total / whole->measure(batch).total, 1, 1e-5);
    const Losses actual = split->step(batch, 0.1);
    const Losses expected = whole->step(batch, 0.1);
    for (const Head& head : all_heads())
      EXPECT_NEAR(actual.heads[head], expected.heads[head], 1e-4) << head.name;
    EXPECT_NEAR(actual.accuracy, expected.accuracy, 1e-6);
    expect_near(split->network(), whole->network(), 1e-5);
  }
}

TEST(Splitting, AStepIsTheWeightedMeanOfItsPartsStepsAndStatistics) {
  const Model model = small_network();
  const TrainingBatch first = mixed_batch(model, 9, 7, 1);
  const TrainingBatch second = mixed_batch(model, 3, 14, 3);
  TrainingBatch batch = join(first, second);
  std::vector<float>& known = batch.targets["value"].known;
  known.insert(known.end(), second.targets["value"].known.begin(),
               second.targets["value"].known.end());
  // The first step replaces the running statistics, and later ones only move them.
  const auto after = [&](Learner& learner, const TrainingBatch& rows, int earlier_steps) {
    for (int step = 0; step < earlier_steps; ++step)
      learner.step(random_batch(model, 4, 4, 8, step), 0);
    learner.step(rows, 0.1);
    return learner.network();
  };
  for (const int earlier_steps : {0, 2}) {
    Model expected = after(*make_cpu_learner(model, kPlainDescent, 1), first, earlier_steps);
    const Model other = after(*make_cpu_learner(model, kPlainDescent, 1), second, earlier_steps);
    for (auto& [name, tensor] : expected.tensors) {
      for (size_t i = 0; i < tensor.values.size(); ++i)
        tensor.values[i] = (16 * tensor.values[i] + 17 * other.tensors.at(name).values[i]) / 33;
    }
    const auto split = splitting_learner(model, kPlainDescent, batch, 2);
    expect_near(after(*split, batch, earlier_steps), expected, 1e-4);
  }
}

TEST(Splitting, ATrialChangesNothingAndLeavesMemoryFree) {
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 9, 9, 64, 1);
  const auto learner = make_torch_learner(model, {});
  learner->step(batch, 0.01);
  const TensorMap state = learner->state();
  const Model network = learner->network();
  const int64_t whole = peak_bytes_of([&] { learner->fit(batch, 0); });
  const MemoryLimit limit(whole);
  learner->fit(batch, 0);
  EXPECT_EQ(learner->parts(), 1);
  learner->fit(batch, whole / 3);
  EXPECT_GT(learner->parts(), 1);
  EXPECT_TRUE(learner->state() == state);
  EXPECT_TRUE(learner->network() == network);
  EXPECT_LE(peak_bytes_of([&] { learner->step(batch, 0.01); }), whole - whole / 3);
}

TEST(Splitting, RunningOutOfMemoryAnywhereInAStepLosesNothing) {
  const Model model = with_random_tensors(make_residual_network(1, 4, 1), 2);
  const TrainingBatch batch = random_batch(model, 4, 4, 32, 1);
  const auto undisturbed = splitting_learner(model, {}, batch, 2);
  undisturbed->step(batch, 0.01);
  const TensorMap start = undisturbed->state();
  const double loss = undisturbed->step(batch, 0.01).total;
  const TensorMap expected = undisturbed->state();

  int allocation = 0;
  for (;; ++allocation) {
    const auto learner = make_torch_learner(model, {});
    learner->restore(start);
    const std::unique_ptr<StagedBatch> staged = learner->stage(batch);
    Losses losses;
    if (!refusing_allocation(allocation, [&] { losses = learner->step(*staged, 0.01); })) break;
    ASSERT_EQ(learner->parts(), 2) << allocation;
    ASSERT_EQ(losses.total, loss) << allocation;
    ASSERT_TRUE(learner->state() == expected) << allocation;
  }
  EXPECT_GT(allocation, 100);
}

TEST(Splitting, IfTheSmallestPartDoesNotFitTheErrorSaysSo) {
  const Model model = small_network();
  const TrainingBatch batch = random_batch(model, 9, 7, 96, 1);
  const auto smallest = splitting_learner(model, {}, batch, 6);
  const int64_t needed = peak_bytes_of([&] { smallest->fit(batch, 0); });
  const auto learner = make_torch_learner(model, {});
  const TensorMap state = learner->state();
  {
    const MemoryLimit limit(needed - 1);
    EXPECT_TRUE(fails_with("too little memory to train on even 16 rows of 9x7 at a time",
                           [&] { learner->step(batch, 0.01); }));
  }
  EXPECT_TRUE(learner->state() == state);
}

TEST(SlowSplitting, ALearnerThatMustSplitLearnsAsWell) {
  const EngineOptions engine = EngineOptions{.device = "cpu", .seed = 1}.resolved();
  const Model player = load_network(KEIMA_SOURCE_DIR "/tests/fixtures/4x32.safetensors");
  const NamedNetwork network{"player", make_evaluator(player, engine)};
  SelfplaySettings settings = small_selfplay(6);
  settings.selfplay.visits = 8;
  const Model untrained = make_residual_network(1, 16, 1);
  const Encoder& encoder = encoder_for(untrained);
  ReplayWindow trained({100'000, 100'000});
  ReplayWindow held_out({100'000, 100'000});
  const auto add = [&](const GameRecord& game) {
    (game.id % 4 == 0 ? held_out : trained).add(encode_game(game, encoder, {}));
  };
  Worker(settings, 1, 1, [&] { return NamedNetwork(network); }, add, 160).run([] { return false; });
  Random draws(0);
  TrainingBatch test;
  held_out.sample(1024, held_out.size(), draws, test);

  const auto mean_fall_in_loss = [&](int rows, int parts) {
    constexpr int kSeeds = 2;
    constexpr int kSteps = 80;
    double sum = 0;
    for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
      const Model model = make_residual_network(1, 16, seed);
      const auto learner = splitting_learner(model, {}, random_batch(model, 6, 6, rows, 0), parts);
      const double before = learner->measure(test).total;
      Random random(seed);
      TrainingBatch batch;
      for (int step = 0; step < kSteps; ++step) {
        trained.sample(rows, trained.size(), random, batch);
        learner->step(batch, 0.008);
      }
      const double fall = before - learner->measure(test).total;
      fmt::print("{} rows in {}: the held-out loss falls by {:.3f}\n", rows, parts, fall);
      sum += fall;
    }
    return sum / kSeeds;
  };
  const double whole = mean_fall_in_loss(128, 1);
  // These are the smallest parts that a learner takes. Chance moves the ratio by about 0.015.
  EXPECT_GT(mean_fall_in_loss(128, 8) / whole, 0.95);
  // A batch that has merely shrunk to that size does worse.
  EXPECT_LT(mean_fall_in_loss(16, 1) / whole, 0.9);
}

}  // namespace
}  // namespace keima
