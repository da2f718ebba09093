#include "selfplay/game_end.h"

#include <gtest/gtest.h>

#include "tests/support/diagram.h"
#include "tests/support/games.h"

namespace keima {
namespace {

GameRecord counted_by_japanese_rules(std::string_view board, std::string_view played_out) {
  Position position(diagram(board), rules_named("japanese"), 0.5, Color::black);
  play_all(position, "pass pass");
  EXPECT_TRUE(needs_play_out(position));
  GameRecord record;
  count_after_play_out(position, diagram(played_out), record);
  return record;
}

TEST(GameEnd, CapturingADeadStoneInThePlayOutCostsNoTerritory) {
  // Black has 15 points and a prisoner, and White has 10 points.
  const GameRecord record = counted_by_japanese_rules("...XO.. ...XO.. .O.XO.. ...XO.. ...XO..",
                                                      "...XO.. .X.XO.. X.XXO.. .X.XO.. ...XO..");
  EXPECT_EQ(record.score, 16 - 10 - 0.5);
  EXPECT_EQ(record.ownership[2 * 7 + 1], 1);
}

TEST(GameEnd, AStoneThatSurvivesThePlayOutIsAlive) {
  // White's stone on the left has taken Black's whole side, with its 15 points and 5 prisoners.
  const GameRecord record = counted_by_japanese_rules("...XO.. ...XO.. .O.XO.. ...XO.. ...XO..",
                                                      "..O.O.. ..O.O.. .OO.O.. ..O.O.. ..O.O..");
  EXPECT_EQ(record.score, -(19 + 5 + 10) - 0.5);
}

TEST(GameEnd, AnOddDameScoresNothing) {
  const GameRecord record = counted_by_japanese_rules("..XOO.. ..XOO.. ..X.O.. ..XOO.. ..XOO..",
                                                      "..XOO.. ..XOO.. ..XXO.. ..XOO.. ..XOO..");
  EXPECT_EQ(record.score, 10 - 10 - 0.5);
}

TEST(GameEnd, ARecordUnderTerritoryRulesStopsAtItsTwoPasses) {
  SelfplaySettings settings = small_selfplay();
  settings.game.rules = "japanese";
  int passed = 0;
  for (const GameRecord& game : play_games(settings, 30)) {
    validate(game);
    Position position = start_position(game);
    for (const MoveRecord& move : game.moves) {
      ASSERT_FALSE(position.is_over());
      ASSERT_TRUE(position.is_legal(move.turn.move));
      position.play(move.turn.move);
    }
    passed += static_cast<int>(game.ending == Ending::passes);
    if (game.ending == Ending::passes) {
      EXPECT_TRUE(position.is_over());
    }
  }
  EXPECT_GT(passed, 20);
}

}  // namespace
}  // namespace keima
