#include <gtest/gtest.h>

#include <sstream>

#include "core/scoring.h"
#include "gtp/protocol.h"
#include "tests/support/diagram.h"
#include "tests/support/evaluators.h"

namespace keima {
namespace {

// Wants to pass, and knows nothing else.
class EagerToPass final : public FakeEvaluator {
  void fill(const Position& /*position*/, Evaluation& result) const override {
    result.policy.back() = 20;
  }
};

template <typename Fake = HashEvaluator>
Engine make_engine(const std::string& rules = "chinese", int visits = 50) {
  EngineSettings settings;
  settings.play.visits = visits;
  return {std::make_unique<Fake>(), settings, Position(Shape{9, 9}, rules_named(rules), 7)};
}

std::string talk(Engine& engine, const std::string& script) {
  std::istringstream input(script);
  std::ostringstream output;
  serve_gtp(engine, input, output);
  return output.str();
}

void set_up(Engine& engine, std::string_view rows, float komi) {
  const Board board = diagram(rows);
  engine.new_game(board.shape());
  engine.set_komi(komi);
  board.for_each_point([&](Move move, Cell cell) {
    if (board.has_stone(cell)) engine.play({board.at(cell), move});
  });
}

// Black lives, with a dead white stone that takes most of its area out of a strict count.
constexpr std::string_view kDeadStone =
    "O..XO. "
    "XXXXOO "
    ".X.XO.";

TEST(Protocol, FramesRepliesAsTheSpecificationSays) {
  Engine engine = make_engine();
  EXPECT_EQ(
      talk(engine,
           "\xef\xbb\xbfprotocol_version\r\n\n # note\n12\tname # why\n3 nope\n7\nquit\nname\n"),
      "= 2\n\n=12 Keima\n\n?3 unknown command\n\n?7 unknown command\n\n= \n\n");
  EXPECT_EQ(talk(engine, std::string(100'000, 'x') + "\nname"),
            "? the line is over 65536 bytes\n\n= Keima\n\n");
}

TEST(Protocol, KnowsEveryRequiredCommand) {
  Engine engine = make_engine();
  const std::string listed = talk(engine, "list_commands");
  for (const std::string& name :
       split_words("protocol_version name version known_command list_commands quit boardsize "
                   "clear_board komi play genmove undo showboard final_score")) {
    EXPECT_NE(listed.find(name + "\n"), std::string::npos) << name;
    EXPECT_EQ(talk(engine, "known_command " + name), "= true\n\n");
  }
  EXPECT_EQ(talk(engine, "known_command fly"), "= false\n\n");
}

TEST(Protocol, ABadCommandFailsAndChangesNothing) {
  Engine engine = make_engine();
  talk(engine, "play B e5");
  const Position before = engine.position();
  for (const auto& [command, reply] : {std::pair("boardsize 26", "? unacceptable size"),
                                       {"boardsize 1", "? unacceptable size"},
                                       {"boardsize x", "? syntax error"},
                                       {"komi nan", "? komi must be"},
                                       {"komi", "? syntax error"},
                                       {"play b e5", "? illegal move"},
                                       {"play w k1", "? illegal move"},
                                       {"play red a1", "? syntax error"},
                                       {"play w i1", "? syntax error"},
                                       {"genmove", "? syntax error"}}) {
    EXPECT_TRUE(talk(engine, command).starts_with(reply)) << command;
    EXPECT_EQ(engine.position(), before) << command;
  }
}

TEST(Protocol, ShowsTheBoardAndKeepsKomiAcrossSizes) {
  Engine engine = make_engine();
  talk(engine, "komi 0.5\nboardsize 3 2\nplay black a1\nplay BLACK B1\nplay w c2");
  EXPECT_EQ(talk(engine, "showboard"),
            "= \n   A B C\n 2 . . O 2\n 1 X X . 1\n   A B C\nBlack (X) to move, komi 0.5\n\n");
}

TEST(Engine, UndoRestoresCapturesAndKo) {
  Engine engine = make_engine();
  EXPECT_EQ(talk(engine, "undo"), "? cannot undo\n\n");
  set_up(engine, ".XO.. XO.O. .XO..", 7);
  talk(engine, "play b c2");
  const Position in_ko = engine.position();
  talk(engine, "genmove w\ngenmove b\nundo\nundo");
  EXPECT_EQ(engine.position(), in_ko);
  EXPECT_EQ(talk(engine, "play w b2"), "? illegal move\n\n");
  talk(engine, "undo");
  EXPECT_EQ(engine.position().board().at(Move::at(1, 1)), Color::white);
}

TEST(Engine, AcceptsARepetitionThatItWouldNotPlay) {
  Engine engine = make_engine("cgos");
  set_up(engine, ".XO.. XO.O. .XO..", 7);
  talk(engine, "play b c2\nplay w pass\nplay b pass");
  EXPECT_EQ(engine.position().legality(Move::at(1, 1)), Legality::superko);
  EXPECT_EQ(talk(engine, "play w b2"), "= \n\n");
}

TEST(Engine, FinalScoreRemovesDeadStonesOnlyIfTheRulesDo) {
  for (const auto& [rules, result] :
       {std::pair("chinese", "= B+5.5\n\n"), {"cgos", "= B+1.5\n\n"}}) {
    Engine engine = make_engine<UninformedEvaluator>(rules);
    set_up(engine, kDeadStone, 0.5F);
    EXPECT_EQ(talk(engine, "final_score"), result);
  }
}

TEST(Engine, CapturesDeadStonesBeforePassingWhenTheCountNeedsIt) {
  for (const int visits : {1, 100}) {
    Engine engine = make_engine<EagerToPass>("cgos", visits);
    set_up(engine, kDeadStone, 4.5F);
    ASSERT_LT(score(engine.position()), 0);
    while (!engine.position().is_over() && engine.position().move_count() < 40) {
      engine.play({Color::white, Move::pass()});
      if (!engine.position().is_over()) engine.generate_move(Color::black);
    }
    EXPECT_TRUE(engine.position().is_over());
    EXPECT_EQ(engine.final_score(), 1.5F);
  }
}

TEST(Engine, PassesAtOnceWhenTheCountAlreadyWins) {
  Engine engine = make_engine<EagerToPass>("cgos");
  set_up(engine, kDeadStone, 0.5F);
  EXPECT_EQ(talk(engine, "play w pass\ngenmove b"), "= \n\n= pass\n\n");
}

TEST(Engine, ANewKomiChangesItsMind) {
  Engine engine = make_engine<UninformedEvaluator>("cgos", 300);
  talk(engine, "boardsize 3\nkomi 0.5\nplay b b2\nplay w pass");
  EXPECT_EQ(talk(engine, "genmove b\nundo\nkomi 20"), "= pass\n\n= \n\n= \n\n");
  EXPECT_NE(talk(engine, "genmove b"), "= pass\n\n");
}

TEST(Engine, DoesNotCountOnItsOwnDeadStoneWhereTheRulesRemoveIt) {
  // With A3 alive White would lead. Without it, White needs the last neutral point.
  Engine engine = make_engine<UninformedEvaluator>("chinese", 200);
  set_up(engine, "O..X.O.O XXXXOOOO .X.XO.O.", 0.5F);
  EXPECT_EQ(score(engine.position()), 0.5F);
  EXPECT_EQ(talk(engine, "play b pass\ngenmove w"), "= \n\n= E3\n\n");
}

TEST(Engine, PlaysOnWhileAStoneThatOnlyTheNetworkSeesAsDeadFlattersTheCount) {
  // Wants to pass, and gives the left half to Black.
  class Judge final : public FakeEvaluator {
    void fill(const Position& position, Evaluation& result) const override {
      result.policy.back() = 20;
      for (int i = 0; i < result.ownership.size(); ++i) {
        result.ownership[i] = static_cast<float>(sign(position.to_move()) * (i % 9 < 4 ? 1 : -1));
      }
    }
  };
  Engine engine = make_engine<Judge>();
  set_up(engine, "O..X.O... ...XXO... ...XOO... ...XXO... ...XOO...", 0.5F);
  EXPECT_EQ(talk(engine, "komi -0.5\nplay b pass\ngenmove w"), "= \n\n= \n\n= E5\n\n");
}

}  // namespace
}  // namespace keima
