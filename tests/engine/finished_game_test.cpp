#include "engine/ending/finished_game.h"

#include <gtest/gtest.h>

#include "core/scoring.h"
#include "tests/support/diagram.h"
#include "tests/support/evaluators.h"

namespace keima {
namespace {

// It takes every stone as alive, and each player wants one point above all.
class Stubborn final : public FakeEvaluator {
 public:
  Stubborn(Move blacks, Move whites) : wishes_{blacks, whites} {}

 private:
  void fill(const Position& position, Evaluation& result) const override {
    result.policy[position.shape().index(wishes_[static_cast<int>(position.to_move())])] = 30;
    if (result.ownership.empty()) return;
    result.ownership = ownership_of(position.board(), {});
    for (float& owner : result.ownership) owner *= static_cast<float>(sign(position.to_move()));
  }

  std::array<Move, 2> wishes_;
};

TEST(FinishedGame, ASekiIsCountedAlthoughTheNetworkWouldFillItsLiberty) {
  const Position position(diagram("O.XXX.OX. "
                                  "OOOOOOOX. "
                                  "XXXXXXXX. "
                                  "......... "
                                  "XXXXXXXXX "
                                  "OOOOOOOOO "
                                  "......... "
                                  "......... "
                                  "........."),
                          rules_named("chinese"), 7.5F);
  // The player who fills B9 does so as a try of its own, and as an answer to the other's try.
  for (const auto& [blacks, whites] : {std::pair("B9", "E2"), {"E6", "B9"}}) {
    SCOPED_TRACE(blacks);
    Stubborn evaluator(vertex(position, blacks), vertex(position, whites));
    const std::optional<FinalCount> count =
        final_count(position, evaluator, {}, [] { return false; });
    EXPECT_EQ(count.value_or(FinalCount()).value.score, -18.5F);
  }
}

}  // namespace
}  // namespace keima
