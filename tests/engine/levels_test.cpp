#include "engine/levels.h"

#include <gtest/gtest.h>

#include "tests/support/diagram.h"
#include "tests/support/evaluators.h"

namespace keima {
namespace {

SearchPlan plan_at(int level, const Position& position, Evaluator& evaluator, uint64_t seed) {
  SearchPlan plan;
  plan.visits = 1000;
  Random random(seed);
  hold_to_level(level, position, evaluator, random, plan);
  return plan;
}

TEST(Levels, EachSeesMoreMovesOrSearchesLongerThanTheLast) {
  const Position position = random_position({9, 9}, 6, 1);
  UninformedEvaluator evaluator;
  std::pair<int, size_t> last;
  for (int level = 1; level <= kFullLevel; ++level) {
    const SearchPlan plan = plan_at(level, position, evaluator, 1);
    const std::pair reach(plan.visits, plan.moves.empty() ? SIZE_MAX : plan.moves.size());
    EXPECT_GT(reach, last) << level;
    last = reach;
  }
  EXPECT_EQ(last.first, 1000);
}

TEST(Levels, TheLowestNeverPassesEarlyFillsAnEyeOrPlaysIntoAtari) {
  const Position position(diagram(".X.O. "
                                  "XX.O. "
                                  "...OO "
                                  "..... "
                                  "....."),
                          {}, 0);
  UninformedEvaluator evaluator;
  std::set<std::string> noticed;
  for (int seed = 0; seed < 300; ++seed) {
    for (const Move move : plan_at(1, position, evaluator, seed).moves)
      noticed.insert(vertex_text(move, position.shape()));
  }
  EXPECT_EQ(noticed, (std::set<std::string>{"C5", "C4", "A3", "B3", "C3", "B2", "C2", "D2", "E2"}));
}

}  // namespace
}  // namespace keima
