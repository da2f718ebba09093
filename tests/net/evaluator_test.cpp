#include <cmath>

#include "net/eval/cached_evaluator.h"
#include "net/eval/engine_options.h"
#include "net/graph/architecture.h"
#include "net/graph/folding.h"
#include "tests/net/reference/reference.h"
#include "tests/support/diagram.h"
#include "tests/support/evaluators.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

EngineOptions cpu_engine(int seed) {
  EngineOptions engine;
  engine.device = "cpu";
  engine.seed = seed;
  return engine.resolved();
}

// Its policy and ownership show where the last move was, whatever the symmetry.
Model last_move_detector() {
  Model model = make_residual_network(1, 8, 1);
  for (auto& [name, tensor] : model.tensors) {
    if (name.ends_with("norm.weight") || name.ends_with("variance")) continue;
    std::ranges::fill(tensor.values, 0.0F);
  }
  model.tensors["stem.conv.weight"].values[KeimaEncoder::last_move * 9 + 4] = 1;
  for (const char* layer : {"policy.conv", "policy.out", "value.conv", "ownership.out"}) {
    model.tensors[std::string(layer) + ".weight"].values[0] = 1;
  }
  model.tensors["pass.out.bias"].values = {-3};
  model.tensors["value.out.bias"].values = {std::log(5.0F), std::log(1.0F), std::log(4.0F)};
  model.tensors["score.out.bias"].values = {0.5F};
  return model;
}

TEST(NetworkEvaluator, ALargerBoardThatItHasSeldomSeenSuitsButIsNotUsual) {
  Model model = make_residual_network(1, 8, 1);
  model.metadata.selfplay = {.size = 9, .other_sizes = {7, 19}, .komi = 7, .rules = "cgos"};
  const auto evaluator = make_evaluator(model, cpu_engine(1));
  for (int size = 2; size <= 25; ++size) {
    const Capabilities capabilities = evaluator->capabilities({size, size});
    EXPECT_EQ(capabilities.suits_board, size >= 7 && size <= 19) << size;
    EXPECT_EQ(capabilities.is_usual_board, size >= 7 && size <= 9) << size;
  }
}

TEST(NetworkEvaluator, CanDoWhatItsNetworkSays) {
  Model model = make_residual_network(1, 8, 1);
  const auto capabilities = [&] {
    return make_evaluator(model, cpu_engine(1))->capabilities({9, 9});
  };
  EXPECT_FALSE(capabilities().knows_endings);
  model.metadata.knows_endings = true;
  EXPECT_TRUE(capabilities().knows_endings);
  EXPECT_FALSE(capabilities().takes_playout_advantage);
}

TEST(NetworkEvaluator, UndoesItsSymmetryAndDecodesEveryHead) {
  for (const Shape shape : {Shape{6, 6}, Shape{7, 4}}) {
    Position position(shape, {}, 7);
    const int index = shape.index(vertex(position, "B1"));
    play_all(position, "B1");
    for (int seed = 0; seed < 24; ++seed) {
      const Evaluation got =
          make_evaluator(last_move_detector(), cpu_engine(seed))->evaluate(position);
      EXPECT_NEAR(got.policy[index], 1, 0.01);
      EXPECT_NEAR(got.ownership[index], std::tanh(1), 0.01);
      EXPECT_EQ(got.policy.back(), -3);
      EXPECT_NEAR(got.value.win, 0.5, 1e-6);
      EXPECT_NEAR(got.value.draw, 0.1, 1e-6);
      EXPECT_EQ(got.value.score, shape.area() / 8.0);
    }
  }
}

TEST(NetworkEvaluator, RefusesOutputsThatAreNotFinite) {
  Model model = last_move_detector();
  model.tensors["score.out.bias"].values = {3e38F};
  EXPECT_TRUE(fails_with("not finite", [&] {
    make_evaluator(model, cpu_engine(1))->evaluate(Position({9, 9}, {}, 7));
  }));
}

TEST(Folding, RemovesEveryNormalisationAndChangesNoOutput) {
  const Model model = with_random_tensors(make_residual_network(3, 6, 1), 2);
  const Model folded = fold_normalisation(model);
  validate(folded);
  EXPECT_EQ(std::ranges::count(folded.nodes, Op::norm, &Node::op), 0);
  const InputRows rows = random_rows(model, 5, 4, 2, 3);
  std::vector<std::vector<float>> outputs;
  for (const auto& output : reference_outputs(folded, rows))
    outputs.emplace_back(output.begin(), output.end());
  EXPECT_LT(relative_error(outputs, reference_outputs(model, rows)), 1e-5);
}

TEST(Cache, GivesExactResultsWhileItsMemoryIsReused) {
  auto owned = std::make_unique<HashEvaluator>();
  const HashEvaluator& inner = *owned;
  CachedEvaluator cache(std::move(owned), 1);
  HashEvaluator plain;
  Random random(1);
  constexpr int kRequests = 6000;
  for (int request = 0; request < kRequests; ++request) {
    const auto seed = static_cast<int>(random.below(2000));
    const Position position = random_position({3 + seed % 23, 11}, 3, seed);
    const bool with_ownership = random.chance(0.5);
    Evaluation got;
    Batch batch;
    cache.add(batch, position, got, with_ownership);
    cache.submit(batch);
    cache.wait(batch);
    const Evaluation wanted = plain.evaluate(position);
    ASSERT_EQ(got.policy, wanted.policy);
    ASSERT_EQ(got.value, wanted.value);
    ASSERT_EQ(got.ownership, with_ownership ? wanted.ownership : std::vector<float>());
  }
  // Some hit, and some were evaluated again after being overwritten.
  EXPECT_LT(inner.evaluations(), kRequests - 1000);
  EXPECT_GT(inner.evaluations(), 3500);
}

TEST(Cache, TellsKomiAndRulesApart) {
  auto owned = std::make_unique<HashEvaluator>();
  const HashEvaluator& inner = *owned;
  CachedEvaluator cache(std::move(owned), 1);
  for (int pass = 0; pass < 2; ++pass) {
    cache.evaluate(Position({9, 9}, rules_named("cgos"), 7));
    cache.evaluate(Position({9, 9}, rules_named("cgos"), 7.5F));
    for (const char* name : {"chinese", "tromp-taylor"}) {
      cache.evaluate(Position({9, 9}, rules_named(name), 7));
    }
    EXPECT_EQ(inner.evaluations(), 4);
  }
}

}  // namespace
}  // namespace keima
