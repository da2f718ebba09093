#include "engine/ending/dead_stones.h"

#include <gtest/gtest.h>

#include <set>

#include "core/symmetry.h"
#include "engine/ending/fight.h"
#include "tests/support/diagram.h"
#include "tests/support/evaluators.h"

namespace keima {
namespace {

TEST(DeadStoneEstimate, IsTheSameInEveryViewOfABoard) {
  UninformedEvaluator evaluator;
  const Position game = random_position({7, 7}, 40, 1, rules_named("japanese"));
  const Shape shape = game.shape();
  const std::vector<Move> dead = estimate_dead_stones(game, evaluator).dead;
  ASSERT_FALSE(dead.empty());
  for (int view = 1; view < 16; view += 3) {
    Board board(shape);
    std::set<int> expected;
    for_each_image(shape, Symmetry(view % 8, shape), [&](int from, int to) {
      const Color stone = game.board().at(shape.move(from));
      if (stone != Color::empty)
        board.play(board.cell(shape.move(to)), view < 8 ? stone : opponent(stone));
      if (std::ranges::count(dead, shape.move(from)) > 0) expected.insert(to);
    });
    std::set<int> found;
    for (const Move stone : estimate_dead_stones(Position(board, game.rules(), 3), evaluator).dead)
      found.insert(shape.index(stone));
    EXPECT_EQ(found, expected) << view;
  }
}

TEST(Fight, FindsTheVitalPointForWhoeverMovesFirst) {
  const Board board = diagram("...OX.. ..OOX.. OOOXX.. XXXX... .......");
  const CellSet& stones = board.stones(Color::white);
  const Fight fight{board, stones,
                    stones.flooded(board.points() - board.stones(Color::black), board.stride())};
  const auto life = [&](Color first) {
    return play_fight(fight, first, 600, [] { return false; })[stones.first()];
  };
  EXPECT_LT(life(Color::black), -0.7);
  EXPECT_GT(life(Color::white), 0.7);
}

// White has an eye and Black has none. Under simple ko Black always has another ko to take.
TEST(DeadStoneEstimate, TheSideWithNoEyeInATripleKoIsDeadOnlyUnderJapaneseRules) {
  UninformedEvaluator evaluator;
  const Board board = diagram(
      "..OXXOOX.. ..OX.XOX.. ..OXXOOX.. ..OX.XOX.. ..OXXOOX.. ..OXO.OX.. ..OXXOOX.. ..OXOOOX.. "
      "..OXO.OX..");
  EXPECT_EQ(estimate_dead_stones(Position(board, rules_named("chinese"), 0), evaluator).dead.size(),
            0);
  const std::vector<Move> dead =
      estimate_dead_stones(Position(board, rules_named("japanese"), 0), evaluator).dead;
  EXPECT_EQ(dead.size(), 15);
  for (const Move stone : dead) EXPECT_EQ(board.at(stone), Color::black);
}

}  // namespace
}  // namespace keima
