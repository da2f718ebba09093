#include <gtest/gtest.h>

#include <numeric>

#include "search/driver.h"
#include "search/report.h"
#include "tests/support/diagram.h"
#include "tests/support/evaluators.h"

namespace keima {
namespace {

const Position kEmpty(Shape{5, 5}, {}, 7);

SearchPlan plan_of(int visits) {
  SearchPlan plan;
  plan.visits = visits;
  return plan;
}

TEST(Pruning, ASearchGoesOnUnderItsCapAndKeepsItsVisits) {
  HashEvaluator evaluator;
  Search search(kEmpty, {.tree_mb = 1});
  SearchPlan plan = plan_of(30'000);
  plan.prunes = true;
  search.start(plan);
  int64_t most_bytes = 0;
  run_search(search, evaluator, {3, 4}, [&] {
    most_bytes = std::max(most_bytes, search.tree().bytes());
    return false;
  });
  EXPECT_EQ(search.visits(), 30'000);
  EXPECT_LT(most_bytes, 0.51 * (1 << 20));
  const SearchReport report = make_report(search, {});
  EXPECT_EQ(report.position.visits, 30'000);
  EXPECT_GT(report.moves[0].line.size(), 2);
}

TEST(Bans, HoldToTheirDepthAndLeaveNoTrace) {
  HashEvaluator evaluator;
  Search search(kEmpty, {});
  const std::vector<Move> few = {vertex(kEmpty, "A1"), vertex(kEmpty, "B1")};
  SearchPlan plan = plan_of(600);
  plan.bans.allow_only({5, 5}, Color::black, few, 1);
  plan.bans.allow_only({5, 5}, Color::white, std::vector{vertex(kEmpty, "E5")}, 2);
  search.start(plan);
  run_search(search, evaluator, {});
  const std::vector<MoveInfo> moves = make_report(search, {.min_moves = 9}).moves;
  ASSERT_EQ(moves.size(), 2);
  EXPECT_EQ(moves[0].line[1], vertex(kEmpty, "E5"));
  EXPECT_EQ(moves[0].line_visits[1], moves[0].visits - 1);
  EXPECT_GT(moves[0].line.size(), 3);
  search.play(moves[0].move);
  EXPECT_EQ(search.visits(), 0);
}

TEST(Report, IsForThePlayerAskedFor) {
  // Black leads by 3 and owns the first point, whoever is to move.
  class Partial final : public FakeEvaluator {
    void fill(const Position& position, Evaluation& result) const override {
      const Value black{0.7F, 0, 3};
      result.value = position.to_move() == Color::black ? black : black.for_opponent();
      result.ownership[0] = static_cast<float>(sign(position.to_move()));
      result.policy.back() = -50;
    }
  } evaluator;
  Search search(kEmpty, {});
  SearchPlan plan = plan_of(40);
  plan.ownership = OwnershipDetail::each_move;
  plan.moves = {vertex(kEmpty, "C3"), vertex(kEmpty, "B2")};
  search.start(plan);
  run_search(search, evaluator, {});
  const SearchReport report = make_report(search, {.view = Color::white});
  for (const MoveInfo& move_info : {report.position, report.moves[0], report.moves[1]}) {
    EXPECT_NEAR(move_info.value.winrate(), 0.3, 1e-5);
    EXPECT_NEAR(move_info.value.score, -3, 1e-5);
    EXPECT_EQ(move_info.ownership[0], -1);
  }
  EXPECT_NEAR(std::reduce(report.policy.begin(), report.policy.end()), 1, 1e-5);
}

TEST(EarlyStop, NeverChangesTheMove) {
  int saved = 0;
  for (int seed = 0; seed < 20; ++seed) {
    HashEvaluator evaluator(seed);
    Search search(kEmpty, {});
    SearchPlan plan = plan_of(400);
    plan.root.stops_early = true;
    search.start(plan);
    run_search(search, evaluator, {});
    const Move early = search.result().move;
    saved += 400 - search.visits();
    search.start(plan_of(400));
    run_search(search, evaluator, {});
    EXPECT_EQ(search.result().move, early);
  }
  EXPECT_GT(saved, 20 * 10);
}

TEST(Endings, APassIsJudgedOnlyWhereDeadStonesComeOff) {
  // As it stands White's stone spoils Black's area, but the network knows that Black wins.
  class Wise final : public FakeEvaluator {
    void fill(const Position& position, Evaluation& result) const override {
      result.value = Value::of_result(static_cast<float>(sign(position.to_move())));
      result.policy.back() = 20;
    }
  } evaluator;
  for (const auto& [rules, winrate] :
       {std::pair("cgos", 1.0), {"chinese", 0.0}, {"japanese", 0.0}}) {
    Position position(diagram("O..XO. ...XO. ...XO."), rules_named(rules), 0.5F);
    position.play(Move::pass());
    Search search(position, {});
    search.start(plan_of(30));
    run_search(search, evaluator, {});
    EXPECT_NEAR(search.result().value.winrate(), winrate, 0.01) << rules;
  }
}

}  // namespace
}  // namespace keima
