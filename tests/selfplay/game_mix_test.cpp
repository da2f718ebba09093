#include "selfplay/game_mix.h"

#include <gtest/gtest.h>

#include <map>

#include "base/error.h"
#include "core/notation.h"
#include "selfplay/game_start.h"

namespace keima {
namespace {

// By "board rules".
std::map<std::string, double> shares_of_games(const SelfplaySettings& settings, int64_t rows) {
  constexpr int kGames = 4000;
  std::map<std::string, double> shares;
  Random random(1);
  for (int game = 0; game < kGames; ++game) {
    const GameStart start = draw_start(settings, random, rows);
    shares[shape_text(start.shape) + " " + start.rules] += 1.0 / kGames;
  }
  return shares;
}

TEST(GameMix, AScheduleChangesAtItsRowsAndNeverPassesTheGoal) {
  const auto boards = [](Shape goal, int64_t rows) {
    std::string text;
    for (const Shape board : scheduled_boards("0 7, 100 9:2 13, 500 25", goal, rows))
      text += shape_text(board) + " ";
    return text;
  };
  EXPECT_EQ(boards({19, 19}, 0), "7x7 ");
  EXPECT_EQ(boards({19, 19}, 99), "7x7 ");
  EXPECT_EQ(boards({19, 19}, 100), "9x9 9x9 13x13 ");
  EXPECT_EQ(boards({19, 19}, 500), "19x19 ");
  EXPECT_EQ(boards({19, 19}, kNoRun), "19x19 ");
  EXPECT_EQ(boards({11, 5}, 100), "9x5 9x5 11x5 ");
}

TEST(GameMix, TheDefaultScheduleStartsSmallAndEndsMostlyOnTheBoardAskedFor) {
  for (const Shape goal : {Shape{9, 9}, {13, 13}, {19, 19}, {25, 25}, {19, 9}}) {
    SelfplaySettings settings;
    settings.game.shape = goal;
    EXPECT_NEAR(shares_of_games(settings, 0)["7x7 cgos"], 1, 1e-6);
    const std::vector<Shape> last = scheduled_boards(settings.selfplay.size_schedule, goal, 1e12);
    int points = 0;
    for (const Shape board : last) points += board.area();
    EXPECT_GT(2 * std::ranges::count(last, goal) * goal.area(), points) << shape_text(goal);
  }
}

TEST(GameMix, OtherBoardsAndRulesHaveTheirSharesIndependently) {
  SelfplaySettings settings;
  settings.game.shape = {19, 19};
  settings.selfplay.size_schedule = "0 9:3 13";
  settings.selfplay.other_sizes = "7x5:0.2";
  settings.selfplay.other_rules = "japanese:0.25";
  std::map<std::string, double> shares = shares_of_games(settings, 0);
  EXPECT_EQ(shares.size(), 6);
  for (const auto& [board, share] : {std::pair{"9x9", 0.6}, {"13x13", 0.2}, {"7x5", 0.2}}) {
    EXPECT_NEAR(shares[board + std::string(" cgos")], 0.75 * share, 0.025);
    EXPECT_NEAR(shares[board + std::string(" japanese")], 0.25 * share, 0.025);
  }
}

TEST(GameMix, AFaultyListIsRefused) {
  SelfplayOptions selfplay;
  Options options;
  selfplay.declare(options);
  for (const char* text : {"9", "5 9", "0 9, 0 13", "0 9,", "0 26", "0 9x9", "0 9, nan 13", "0 9:0",
                           "0 9:", "0 9:0.5", "0 9:101"})
    EXPECT_THROW(options.set("selfplay.size_schedule", text), UsageError) << text;
  for (const char* text : {"japanese", "japanese:1", "japanes:0.1", "aga:0.6,korean:0.6"})
    EXPECT_THROW(options.set("selfplay.other_rules", text), UsageError) << text;
  for (const char* text : {"7x:0.1", "7x26:0.1", "7x5x3:0.1", "9:-0.1"})
    EXPECT_THROW(options.set("selfplay.other_sizes", text), UsageError) << text;
}

}  // namespace
}  // namespace keima
