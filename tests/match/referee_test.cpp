#include "match/referee.h"

#include <gtest/gtest.h>

#include "tests/support/diagram.h"

namespace keima {
namespace {

Referee referee_at(std::string_view rows, const char* rules, double komi) {
  const Board board = diagram(rows);
  Fixture fixture{std::make_shared<Competitor>(random_player("first")),
                  std::make_shared<Competitor>(random_player("second")),
                  1,
                  {board.shape()}};
  board.for_each_point([&](Move move, Cell cell) {
    if (board.has_stone(cell)) fixture.opening.setup.push_back({board.at(cell), move});
  });
  return {{{board.shape(), rules, komi}}, fixture};
}

void play(Referee& referee, std::string_view vertices) {
  for (const std::string& text : split_words(vertices))
    referee.play(vertex(referee.position(), text));
}

// With the white stone at A4 dead, Black leads by 4 before komi.
constexpr std::string_view kInvaded = "O..XO.. ...XO.. ...XO.. ...XO..";

TEST(Referee, CountsEveryStoneAliveUnderCgos) {
  Referee referee = referee_at(kInvaded, "cgos", 0.5);
  play(referee, "pass pass");
  EXPECT_EQ(referee.phase(), Referee::Phase::over);
  EXPECT_EQ(referee.record().result, "W+9.5");
}

TEST(Referee, RemovesTheStonesThatBothCallDead) {
  Referee referee = referee_at(kInvaded, "chinese", 0.5);
  play(referee, "pass pass");
  ASSERT_EQ(referee.phase(), Referee::Phase::marking);
  const std::vector dead = {Move::at(0, 0)};
  referee.mark_dead(dead, dead);
  EXPECT_EQ(referee.record().result, "B+3.5");
}

TEST(Referee, ADisputeIsPlayedOut) {
  Referee referee = referee_at(kInvaded, "chinese", 0.5);
  play(referee, "pass pass");
  referee.mark_dead(std::vector{Move::at(0, 0)}, {});
  play(referee, "a3 pass b4 pass");
  EXPECT_EQ(referee.phase(), Referee::Phase::playing_on);
  play(referee, "pass");
  EXPECT_EQ(referee.record().result, "B+3.5");
}

TEST(Referee, AnIllegalMoveForfeitsAndIsNotRecorded) {
  for (const auto& [moves, reason] :
       {std::pair("c2 c2", "second played the illegal move C2, which is occupied."),
        {"c2 b2", "second played the illegal move B2, which retakes a ko."},
        {"c2 a1", "second played the illegal move A1, which is suicide."}}) {
    Referee referee = referee_at(".XO.. XO.O. .XO..", "cgos", 7);
    play(referee, moves);
    EXPECT_EQ(referee.record().result, "B+F");
    EXPECT_EQ(referee.record().comment, reason);
    EXPECT_EQ(referee.record().moves.size(), 1);
  }
}

TEST(Referee, ATripleKoIsADraw) {
  Referee referee = referee_at(".XO...XO...XO. XO.O.X.XO.XO.O .XO...XO...XO.", "japanese", 6.5);
  play(referee, "c2 g2 n2 b2 h2 m2 c2 g2 n2 b2 h2 m2");
  EXPECT_EQ(referee.record().result, "0");
  EXPECT_NE(referee.record().comment.find("no result"), std::string::npos);
}

TEST(Referee, AnEndlessGameStopsAtTheMoveLimit) {
  Referee referee = referee_at("... ... ...", "chinese", 0.5);
  Random random(1);
  while (referee.phase() != Referee::Phase::over) {
    std::vector<Move> moves;
    referee.position().legal_moves(moves);
    referee.play(moves[random.below(std::max<int64_t>(std::ssize(moves) - 1, 1))]);
  }
  EXPECT_EQ(referee.record().moves.size(), 100);
  EXPECT_NE(referee.record().comment.find("move limit"), std::string::npos);
}

}  // namespace
}  // namespace keima
