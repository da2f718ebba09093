#include <gtest/gtest.h>

#include <cctype>

#include "endgame/best_move.h"
#include "tests/support/diagram.h"

namespace keima {
namespace {

// Stones in capitals are marked as safe, and those in small letters are not.
struct Solved {
  explicit Solved(const std::string& text, int nodes = 50'000)
      : position(board_of(text), rules_named("japanese"), 0), analyser(nodes) {
    const std::vector<std::string> rows = split_words(text);
    SafetyAdvice advice;
    position.board().for_each_point([&](Move move, Cell) {
      if (std::isupper(rows[move.y()][move.x()]) != 0) advice.marked.push_back(move);
    });
    endgame = analyser.analyse(position, advice);
  }

  static Board board_of(std::string text) {
    for (char& c : text) c = static_cast<char>(std::toupper(c));
    return diagram(text);
  }

  const Region& region() const { return endgame.regions.at(0); }
  std::string mean() const { return fraction_text(region().mean()); }
  std::string temperature() const { return fraction_text(region().temperature()); }

  Position position;
  EndgameAnalyser analyser;
  Endgame endgame;
};

TEST(KnownValues, ClosedCorridorsCoolByHalves) {
  const std::vector<std::array<std::string, 2>> values = {
      {"1/2", "1/2"}, {"5/4", "3/4"}, {"17/8", "7/8"}, {"49/16", "15/16"}};
  for (size_t length = 2; length <= 5; ++length) {
    const std::string wall = " OO" + std::string(length + 2, 'X');
    Solved solved(wall + " .O" + std::string(length, '.') + "XX" + wall.substr(0, length + 4) +
                  ".");
    EXPECT_EQ((std::array{solved.mean(), solved.temperature()}), values[length - 2]);
    GameTable& table = solved.analyser.table();
    EXPECT_EQ(table.text(table.chilled(solved.region().value->game.value())), solved.mean());
  }
}

TEST(KnownValues, ASimpleKoIsAThirdAndThreeAreOnePoint) {
  const Solved solved(
      ".XXOO. "
      "XXo.OO "
      "XXXOOO "
      "XXo.OO "
      "XXXOOO "
      "XXo.OO "
      ".XXOO.");
  ASSERT_EQ(solved.endgame.regions.size(), 3);
  EXPECT_EQ(solved.mean(), "1/3");
  EXPECT_EQ(solved.temperature(), "1/3");
  EXPECT_FALSE(solved.region().value->game);
  EXPECT_EQ(solved.endgame.mean(), kPoint);
}

TEST(KnownValues, AKoWithASwingOfTenIsTenThirds) {
  const Solved solved(
      ".XXXXXX. "
      "XXXoo.XX "
      "XXXoXXXX "
      "XXXoXXXX "
      "XXo.OOOO "
      "XXXOOOO.");
  EXPECT_EQ(solved.temperature(), "10/3");
  EXPECT_EQ(solved.mean(), "10/3");
}

TEST(KnownValues, ATenPointGoteIsFive) {
  const Solved solved(
      ".XXXXXXO. "
      "Xooooo.OO "
      "XXXXXXXOO");
  EXPECT_EQ(solved.temperature(), "5");
  EXPECT_FALSE(solved.region().value->thermograph.is_sente_for(Color::black));
  EXPECT_FALSE(solved.region().value->thermograph.is_sente_for(Color::white));
}

TEST(KnownValues, AFivePointReverseSenteIsFive) {
  const Solved solved(
      ".XXXXXXXX. "
      "X.oo.ooooX "
      "XXXXOXXXoX "
      "XXXXOXXXoX "
      "XXXXOXXXoX "
      "XXXXOXXX.X "
      ".OOOOOOOOO");
  EXPECT_EQ(solved.temperature(), "5");
  EXPECT_EQ(solved.mean(), "5");
  EXPECT_TRUE(solved.region().value->thermograph.is_sente_for(Color::black));
  EXPECT_FALSE(solved.region().value->thermograph.is_sente_for(Color::white));
}

// A path whose points touch the two walls in turn. Its mean is 1/4 for whoever is master.
TEST(KnownValues, ARegionThatTurnsOnWhoWinsAKoIsLeftUnsolved) {
  const Solved solved(
      ".XXXX. "
      "XX.XXX "
      "OO..XX "
      "OOO.OO "
      ".OOOO.");
  ASSERT_EQ(solved.endgame.regions.size(), 1);
  EXPECT_EQ(solved.region().status, LocalValue::Status::hard_ko);
}

TEST(KnownValues, ARegionPastTheNodeLimitIsLeftUnsolved) {
  const std::string open =
      ".XXXXX "
      "XX...X "
      "OO...O "
      ".OOOOO";
  EXPECT_TRUE(Solved(open).endgame.is_solved());
  EXPECT_EQ(Solved(open, 10).region().status, LocalValue::Status::too_large);
}

}  // namespace
}  // namespace keima
