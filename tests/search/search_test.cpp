#include "search/search.h"

#include <numeric>

#include "search/driver.h"
#include "tests/support/diagram.h"
#include "tests/support/evaluators.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

SearchPlan plan_for(int visits, RootMethod method = RootMethod::puct) {
  SearchPlan plan;
  plan.visits = visits;
  plan.root.method = method;
  plan.root.candidates = 16;
  return plan;
}

SearchResult think(Search& search, Evaluator& evaluator, SearchPlan plan,
                   Parallelism threads = {}) {
  search.start(std::move(plan));
  run_search(search, evaluator, threads);
  return search.result();
}

int child_visits(const SearchResult& result) {
  return std::accumulate(result.candidates.begin(), result.candidates.end(), 0,
                         [](int sum, const auto& candidate) { return sum + candidate.visits; });
}

class EachRoot : public testing::TestWithParam<RootMethod> {};

// Three points in a row make two eyes, unless the attacker takes the middle one.
TEST_P(EachRoot, FindsAForcedCaptureWithAnUninformedEvaluator) {
  const Board black_attacks = diagram(
      "...OX. "
      "OOOOXX "
      "OOOOX.");
  const Board white_attacks = diagram(
      "...XO. "
      "XXXXOO "
      "XXXXO.");
  for (const auto& [board, attacker] :
       {std::pair(black_attacks, Color::black), {white_attacks, Color::white}}) {
    UninformedEvaluator evaluator;
    Search search(Position(board, {}, 0, attacker), {});
    const auto best_move = [&] {
      return think(search, evaluator, plan_for(20'000, GetParam())).move;
    };
    const Move first = best_move();
    EXPECT_EQ(vertex_text(first, board.shape()), "B3");
    search.play(first);
    const auto is_captured = [&] {
      return search.position().board().at(Move::at(0, 1)) == Color::empty;
    };
    while (!is_captured() && !search.position().is_over()) search.play(best_move());
    EXPECT_TRUE(is_captured()) << board_text(search.position().board());
  }
}

TEST_P(EachRoot, PassesOnlyWhenTheCountWins) {
  for (const float komi : {0.5F, 30.5F}) {
    Position position({5, 5}, {}, komi);
    play_all(position, "C3 pass");
    UninformedEvaluator evaluator;
    Search search(position, {});
    SearchPlan plan = plan_for(400, GetParam());
    plan.root.candidates = 32;
    EXPECT_EQ(think(search, evaluator, plan).move.is_pass(), komi < 25);
  }
}

// It expects Black to capture White's stones, which a count of the board would take for alive.
class BlackLeadsByTwenty final : public FakeEvaluator {
  void fill(const Position& position, Evaluation& result) const override {
    result.value.score = static_cast<float>(20 * sign(position.to_move()));
  }
};

TEST_P(EachRoot, ALosersPassCannotCutTheLeadOfAWinnerWhoPlaysOn) {
  Position position({5, 5}, {}, 0.5);
  play_all(position, "C3 B2 C2");
  for (const auto& [treatment, lead] :
       {std::pair{WinningPass::played, 0.5}, {WinningPass::kept, 20}}) {
    BlackLeadsByTwenty evaluator;
    Search search(position, {.winning_pass = treatment});
    SearchPlan plan = plan_for(8, GetParam());
    plan.moves = {Move::pass()};
    think(search, evaluator, plan);
    const TreeNode& after_pass = search.root()->child(0);
    EXPECT_EQ(after_pass.win_sum, after_pass.visits);
    EXPECT_NEAR(after_pass.score_sum / after_pass.visits, lead, 1e-4);
  }
}

TEST_P(EachRoot, LeavesMayComeBackInAnyOrderOrNever) {
  HashEvaluator evaluator;
  Search search(Position({7, 7}, {}, 7), {});
  search.start(plan_for(500, GetParam()));
  Random random(3);
  std::vector<Leaf> out;
  size_t most_out = 0;
  for (Search::Gathered gathered{}; gathered != Search::Gathered::done;) {
    Leaf leaf(search.position());
    gathered = search.gather(leaf);
    if (gathered == Search::Gathered::leaf) out.push_back(leaf);
    most_out = std::max(most_out, out.size());
    ASSERT_FALSE(gathered == Search::Gathered::blocked && out.empty());
    if (out.empty() || (gathered != Search::Gathered::blocked && random.chance(0.6))) continue;
    std::swap(out[random.below(std::ssize(out))], out.back());
    out.back().evaluation = evaluator.evaluate(out.back().position);
    if (random.chance(0.2))
      search.cancel(out.back());
    else
      search.absorb(out.back());
    out.pop_back();
  }
  EXPECT_TRUE(out.empty());
  EXPECT_GE(most_out, 8);
  EXPECT_NEAR(search.visits(), 500, 1);
  EXPECT_EQ(child_visits(search.result()), search.visits() - 1);
}

TEST_P(EachRoot, PlaysALegalMoveAtOneVisit) {
  HashEvaluator evaluator;
  const Position position = random_position({5, 5}, 20, 1);
  Search search(position, {});
  EXPECT_TRUE(position.is_legal(think(search, evaluator, plan_for(1, GetParam())).move));
  EXPECT_EQ(evaluator.evaluations(), 1);
}

TEST_P(EachRoot, KeepsToTheMovesOfThePlan) {
  HashEvaluator evaluator;
  Search search(Position({5, 5}, {}, 7), {});
  think(search, evaluator, plan_for(100, GetParam()));
  SearchPlan plan = plan_for(100, GetParam());
  plan.moves = {Move::at(0, 0), Move::at(4, 4)};
  const SearchResult result = think(search, evaluator, plan);
  EXPECT_EQ(result.candidates.size(), 2);
  EXPECT_EQ(result.move.x(), result.move.y());
  EXPECT_GE(child_visits(result), 98);
}

INSTANTIATE_TEST_SUITE_P(Search, EachRoot, testing::Values(RootMethod::puct, RootMethod::gumbel));

TEST(Search, KeepsTheTreeBelowThePlayedMove) {
  HashEvaluator evaluator;
  Search search(Position({7, 7}, {}, 7), {});
  const SearchResult first = think(search, evaluator, plan_for(1000));
  const int kept =
      std::ranges::find(first.candidates, first.move, &SearchResult::Candidate::move)->visits;
  search.play(first.move);
  ASSERT_GT(kept, 50);
  EXPECT_EQ(search.visits(), kept);
  const int64_t before = evaluator.evaluations();
  EXPECT_EQ(child_visits(think(search, evaluator, plan_for(1000))), 999);
  EXPECT_LE(evaluator.evaluations() - before, 1000 - kept);
}

TEST(Search, TakesTheLargerWinOnlyWithScoreUtility) {
  // Sure that Black wins, by more with a stone in the corner, which its policy dislikes.
  class Greedy final : public FakeEvaluator {
    void fill(const Position& position, Evaluation& result) const override {
      const Value black{1, 0, position.board().at(Move::at(0, 0)) == Color::black ? 30.0F : 1};
      result.value = position.to_move() == Color::black ? black : black.for_opponent();
      result.policy[0] = -0.5F;
      result.policy.back() = -20;
    }
  } evaluator;
  for (const double weight : {0.0, 0.3}) {
    Search search(Position({3, 3}, {}, 0), {.fpu_reduction = 0, .score_utility = weight});
    EXPECT_EQ(think(search, evaluator, plan_for(60)).move == Move::at(0, 0), weight > 0);
  }
}

TEST(Search, EndsWhenItsTreeIsFull) {
  HashEvaluator evaluator;
  Search search(Position({19, 19}, {}, 7), {.tree_mb = 1});
  const SearchResult result = think(search, evaluator, plan_for(100'000));
  EXPECT_GT(result.visits, 50);
  EXPECT_LT(result.visits * 361 * sizeof(Edge), 1 << 20);
}

TEST(ParallelSearch, ThreadsShareTheVisitsExactly) {
  HashEvaluator evaluator;
  Search search(Position({9, 9}, {}, 7), {});
  const SearchResult result = think(search, evaluator, plan_for(3000), {4, 8});
  EXPECT_EQ(result.visits, 3000);
  EXPECT_EQ(child_visits(result), 2999);
}

TEST(ParallelSearch, AFailedEvaluationLeavesTheSearchUsable) {
  class Failing final : public FakeEvaluator {
    void fill(const Position& /*position*/, Evaluation& /*result*/) const override {
      if (evaluations() >= 100) throw Error("broken");
    }
  } failing;
  Search search(Position({9, 9}, {}, 7), {});
  EXPECT_TRUE(fails_with("broken", [&] { think(search, failing, plan_for(300), {3, 4}); }));
  HashEvaluator working;
  EXPECT_EQ(think(search, working, plan_for(300)).visits, 300);
}

}  // namespace
}  // namespace keima
