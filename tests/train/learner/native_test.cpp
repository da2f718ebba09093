#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "net/backend/cpu/cpu_backend.h"
#include "net/graph/architecture.h"
#include "net/graph/model_builder.h"
#include "tests/train/learner/training_support.h"
#include "train/learner/cpu/cpu_learner.h"

namespace keima {
namespace {

// Among many values, one is so near zero that rounding decides whether a ReLU passes its gradient.
Model without_relus(Model model) {
  for (Node& node : model.nodes) {
    if (node.op != Op::relu) continue;
    node.op = Op::add;
    node.inputs.push_back(node.inputs[0]);
  }
  return model;
}

TrainingBatch mixed_batch(const Model& model) {
  const auto part = [&](int width, int height, int count) {
    return pad(random_batch(model, width, height, count, width), 13, 13);
  };
  return join(join(part(9, 9, 3), part(13, 13, 2)), join(part(4, 7, 5), part(9, 9, 2)));
}

TEST(NativeLearner, TakesTheSameStepOnAnyTargetAndThreads) {
  const Model model = without_relus(network_with_every_head(3, 20));
  const TrainingBatch batch = mixed_batch(model);
  const auto lone = make_cpu_learner(model, kPlainDescent, 1);
  const Losses losses = lone->step(batch, 1);
  for (const std::string& target : cpu_vector_targets()) {
    for (const int threads : {3, 20}) {  // Also more than there is work for.
      const auto threaded = make_cpu_learner(model, kPlainDescent, threads, target);
      expect_near(threaded->step(batch, 1), losses);
      expect_near(threaded->network(), lone->network(), 1e-4);
    }
  }
}

TEST(NativeLearner, GivesTheSameBitsWhateverCameBefore) {
  const Model model = network_with_every_head(3, 20);
  const auto fresh = make_cpu_learner(model, {}, 3);
  const auto used = make_cpu_learner(model, {}, 3);
  TrainingBatch poison = random_batch(model, 15, 15, 9, 1);
  std::ranges::fill(poison.input.globals, NAN);
  EXPECT_THROW(used->step(poison, 0.01), NotFiniteError);
  for (const auto& learner : {fresh.get(), used.get()}) learner->step(mixed_batch(model), 0.01);
  EXPECT_TRUE(used->state() == fresh->state());
}

TEST(NativeLearner, KnowsWhatItCannotTrain) {
  Model model = network_with_every_head(1, 4);
  EXPECT_TRUE(cpu_learner_trains(model));
  std::ranges::find(model.nodes, Op::relu, &Node::op)->op = Op::mish;
  EXPECT_FALSE(cpu_learner_trains(model));
  EXPECT_THROW(make_cpu_learner(model, {}, 1), Error);
}

#ifdef KEIMA_TORCH
// Values are read several times, added to themselves, and lead nowhere.
Model random_graph(uint64_t seed) {
  constexpr int kWidth = 6;
  Random random(seed);
  ModelBuilder net(seed);
  std::vector boards = {net.planes(kWidth)};
  std::vector vectors = {net.globals(kWidth)};
  boards.push_back(net.conv("stem", boards[0], kWidth, seed % 2 == 0 ? 3 : 5));
  const auto any = [&](const std::vector<int>& nodes) {
    return random.chance(0.6) ? nodes.back() : nodes[random.below(nodes.size())];
  };
  for (int i = 0; i < 16; ++i) {
    const std::string name = "n" + std::to_string(i);
    const int board = any(boards);
    const int vector = any(vectors);
    const auto kind = random.below(9);
    if (kind < 2) boards.push_back(net.conv(name, board, kWidth, kind == 0 ? 3 : 1));
    if (kind == 2) boards.push_back(net.norm(name, board));
    if (kind == 3) boards.push_back(net.relu(name, board));
    if (kind == 4) boards.push_back(net.add(name, board, any(boards)));
    if (kind == 5) boards.push_back(net.broadcast(name, board, vector));
    if (kind == 6) vectors.push_back(net.linear(name, net.pool(name + ".pool", board), kWidth));
    if (kind == 7) vectors.push_back(net.relu(name, vector));
    if (kind == 8) vectors.push_back(net.add(name, vector, any(vectors)));
  }
  net.output("policy", net.conv("policy", boards.back(), 1, 3));
  net.output("ownership", net.conv("ownership", any(boards), 1, 1));
  net.output("value", net.linear("value", vectors.back(), 3));
  const int shared = net.linear("shared", any(vectors), 1);
  net.output("pass", shared);
  net.output("score", shared);
  return with_random_tensors(net.model(), seed);
}

void expect_the_gradients_of_torch(const Model& model, const TrainingBatch& batch) {
  const auto torch = make_torch_learner(model, kPlainDescent);
  const auto native = make_cpu_learner(model, kPlainDescent, 2);
  const Losses expected = torch->step(batch, 1);
  const Losses actual = native->step(batch, 1);
  expect_near(actual, expected);
  EXPECT_NEAR(actual.accuracy, expected.accuracy, 1e-6);
  expect_near(native->network(), torch->network(), 1e-4);
}

// One test for all the cases, since each test's process would load LibTorch afresh.
TEST(NativeLearner, AgreesWithLibTorch) {
  for (const int channels : {5, 32, 48, 96}) {  // Between them, every size of tile.
    SCOPED_TRACE(channels);
    const Model model = network_with_every_head(channels < 48 ? 3 : 1, channels);
    expect_the_gradients_of_torch(model, random_batch(model, 2, 3, 3, 1));
    expect_the_gradients_of_torch(without_relus(model), mixed_batch(model));
  }
  const Model nested = with_random_tensors(make_network({Architecture::nested, {2, 40}}, 1), 2);
  expect_the_gradients_of_torch(without_relus(nested), mixed_batch(nested));
  const Model narrow = without_relus(network_with_every_head(1, 4));
  for (const int size : {2, 21, 25})
    expect_the_gradients_of_torch(narrow, random_batch(narrow, size, size, 3, 1));
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = random_graph(seed);
    expect_the_gradients_of_torch(model, random_batch(model, 3 + seed % 3, 4, 7, seed));
  }

  // Each goes on from the other's state.
  const TrainingBatch batch = mixed_batch(narrow);
  const auto torch = make_torch_learner(narrow, {});
  torch->step(batch, 0.01);
  const auto native = make_cpu_learner(torch->network(), {}, 1);
  native->restore(torch->state());
  EXPECT_TRUE(native->state() == torch->state());
  native->step(batch, 0.01);
  torch->restore(native->state());
  EXPECT_TRUE(native->state() == torch->state());
}
#endif

}  // namespace
}  // namespace keima
