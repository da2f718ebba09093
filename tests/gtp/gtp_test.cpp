#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/scoring.h"
#include "engine/ending/finished_game.h"
#include "tests/support/diagram.h"
#include "tests/support/evaluators.h"
#include "tests/support/gtp_session.h"

namespace keima {
namespace {

// Wants to pass, and knows nothing else.
class EagerToPass final : public FakeEvaluator {
  void fill(const Position& /*position*/, Evaluation& result) const override {
    result.policy.back() = 20;
  }
};

template <typename Fake = HashEvaluator>
Conversation make_engine(const std::string& rules = "chinese", int visits = 50) {
  PlayerSettings settings;
  settings.play.visits = visits;
  settings.play.resign_winrate = 0;
  return {std::make_unique<Fake>(), settings, Position(Shape{9, 9}, rules_named(rules), 7)};
}

void set_up(Conversation& engine, std::string_view rows, float komi) {
  const Board board = diagram(rows);
  std::string stones;
  board.for_each_point([&](Move move, Cell cell) {
    if (board.has_stone(cell))
      stones += (board.at(cell) == Color::black ? " b " : " w ") + vertex_text(move, board.shape());
  });
  engine.talk(fmt::format("boardsize {} {}\nkomi {}\ngogui-setup{}", board.shape().width,
                          board.shape().height, komi, stones));
}

// Black lives, with a dead white stone that takes most of its area out of a strict count.
constexpr std::string_view kDeadStone =
    "O..XO. "
    "XXXXOO "
    ".X.XO.";

TEST(Protocol, FramesRepliesAsTheSpecificationSays) {
  Conversation engine = make_engine();
  EXPECT_EQ(
      engine.talk(
          "\xef\xbb\xbfprotocol_version\r\n\n # note\n12\tname # why\n3 nope\n7\nquit\nname\n"),
      "= 2\n\n=12 Keima\n\n?3 unknown command\n\n?7 unknown command\n\n= \n\n");
  for (const char filler : {'x', ' ', '\x01'}) {
    EXPECT_EQ(engine.talk(std::string(100'000, filler) + "quit\nname"),
              "? the line is over 65536 bytes\n\n= Keima\n\n");
  }
  EXPECT_EQ(engine.talk("name #" + std::string(100'000, 'x')), "= Keima\n\n");
}

TEST(Protocol, KnowsEveryRequiredCommand) {
  Conversation engine = make_engine();
  const std::string listed = engine.talk("list_commands");
  for (const std::string& name : split_words(
           "protocol_version name version known_command list_commands quit boardsize "
           "clear_board komi play genmove undo showboard final_score fixed_handicap "
           "place_free_handicap set_free_handicap time_settings time_left final_status_list "
           "loadsgf reg_genmove")) {
    EXPECT_NE(listed.find(name + "\n"), std::string::npos) << name;
    EXPECT_EQ(engine.talk("known_command " + name), "= true\n\n");
  }
  EXPECT_EQ(engine.talk("known_command fly"), "= false\n\n");
}

TEST(Protocol, ABadCommandFailsAndChangesNothing) {
  Conversation engine = make_engine();
  engine.talk("play B e5");
  const Position before = engine.position();
  for (const auto& [command, reply] : {std::pair("boardsize 26", "? unacceptable size"),
                                       {"boardsize 1", "? unacceptable size"},
                                       {"boardsize x", "? syntax error"},
                                       {"komi 1e9", "? komi must be"},
                                       {"komi nan", "? syntax error"},
                                       {"fixed_handicap 2", "? board not empty"},
                                       {"gogui-setup w e5", "? a set-up stone"},
                                       {"gogui-play_sequence w a1 b a1", "? illegal move"},
                                       {"loadsgf absent.sgf", "? cannot load file"},
                                       {"kata-set-rules button", "? unknown rules"},
                                       {"kata-analyze b avoid", "? syntax error"},
                                       {"kgs-time_settings byoyomi 1", "? syntax error"},
                                       {"gg-undo 2", "? cannot undo"},
                                       {"komi", "? syntax error"},
                                       {"play b e5", "? illegal move"},
                                       {"play w k1", "? illegal move"},
                                       {"play red a1", "? syntax error"},
                                       {"play w i1", "? syntax error"},
                                       {"genmove", "? syntax error"}}) {
    EXPECT_TRUE(engine.talk(command).starts_with(reply)) << command;
    EXPECT_EQ(engine.position(), before) << command;
  }
}

TEST(Protocol, ShowsTheBoardAndKeepsKomiAcrossSizes) {
  Conversation engine = make_engine();
  engine.talk("komi 0.5\nboardsize 3 2\nplay black a1\nplay BLACK B1\nplay w c2");
  EXPECT_EQ(engine.talk("showboard"),
            "= \n   A B C\n 2 . . O 2\n 1 X X . 1\n   A B C\nBlack (X) to move, komi 0.5, chinese "
            "rules\nBlack has taken 0, and White 0\n\n");
}

TEST(Player, UndoRestoresCapturesAndKo) {
  Conversation engine = make_engine();
  EXPECT_EQ(engine.talk("undo"), "? cannot undo\n\n");
  set_up(engine, ".XO.. XO.O. .XO..", 7);
  engine.talk("play b c2");
  const Position in_ko = engine.position();
  engine.talk("genmove w\ngenmove b\nundo\nundo");
  EXPECT_EQ(engine.position(), in_ko);
  EXPECT_EQ(engine.talk("play w b2"), "? illegal move\n\n");
  engine.talk("undo");
  EXPECT_EQ(engine.position().board().at(Move::at(1, 1)), Color::white);
}

TEST(Player, AcceptsARepetitionThatItWouldNotPlay) {
  Conversation engine = make_engine("cgos");
  set_up(engine, ".XO.. XO.O. .XO..", 7);
  engine.talk("play b c2\nplay w pass\nplay b pass");
  EXPECT_EQ(engine.position().legality(Move::at(1, 1)), Legality::superko);
  EXPECT_EQ(engine.talk("play w b2"), "= \n\n");
}

TEST(Player, FinalScoreRemovesDeadStonesOnlyIfTheRulesDo) {
  for (const auto& [rules, result] :
       {std::pair("chinese", "= B+5.5\n\n"), {"cgos", "= B+1.5\n\n"}}) {
    Conversation engine = make_engine<UninformedEvaluator>(rules);
    set_up(engine, kDeadStone, 0.5F);
    EXPECT_EQ(engine.talk("final_score"), result);
  }
}

TEST(Player, CapturesDeadStonesBeforePassingWhenTheCountNeedsIt) {
  for (const int visits : {1, 100}) {
    Conversation engine = make_engine<EagerToPass>("cgos", visits);
    set_up(engine, kDeadStone, 4.5F);
    ASSERT_LT(score(engine.position()), 0);
    while (!engine.position().is_over() && engine.position().move_count() < 40) {
      engine.talk("play w pass");
      if (!engine.position().is_over()) engine.talk("genmove b");
    }
    EXPECT_TRUE(engine.position().is_over());
    EXPECT_EQ(engine.talk("final_score"), "= B+1.5\n\n");
  }
}

TEST(Player, PassesAtOnceWhenTheCountAlreadyWins) {
  Conversation engine = make_engine<EagerToPass>("cgos");
  set_up(engine, kDeadStone, 0.5F);
  EXPECT_EQ(engine.talk("play w pass\ngenmove b"), "= \n\n= pass\n\n");
}

TEST(Player, ANewKomiChangesItsMind) {
  Conversation engine = make_engine<UninformedEvaluator>("cgos", 300);
  engine.talk("boardsize 3\nkomi 0.5\nplay b b2\nplay w pass");
  EXPECT_EQ(engine.talk("genmove b\nundo\nkomi 20"), "= pass\n\n= \n\n= \n\n");
  EXPECT_NE(engine.talk("genmove b"), "= pass\n\n");
}

TEST(Player, DoesNotCountOnItsOwnDeadStoneWhereTheRulesRemoveIt) {
  // With A3 alive White would lead. Without it, White needs the last neutral point.
  Conversation engine = make_engine<UninformedEvaluator>("chinese", 200);
  set_up(engine, "O..X.O.O XXXXOOOO .X.XO.O.", 0.5F);
  EXPECT_EQ(score(engine.position()), 0.5F);
  EXPECT_EQ(engine.talk("play b pass\ngenmove w"), "= \n\n= E3\n\n");
}

TEST(Player, GivesNoCountThatWasStopped) {
  Position position(diagram("O..XO... ...XO... ...XO..."), rules_named("chinese"), 0.5F);
  position.play(Move::pass());
  position.play(Move::pass());
  UninformedEvaluator evaluator;
  EXPECT_TRUE(final_count(position, evaluator, {}, [] { return false; }));
  EXPECT_FALSE(final_count(position, evaluator, {}, [] { return true; }));
}

TEST(Player, PlaysOnWhileAStoneThatOnlyTheNetworkSeesAsDeadFlattersTheCount) {
  // Wants to pass, and takes lone stones for dead. A count may show it the board in any view.
  class Judge final : public FakeEvaluator {
    void fill(const Position& position, Evaluation& result) const override {
      result.policy.back() = 20;
      const Board& board = position.board();
      std::vector<Move> lone;
      board.for_each_point([&](Move move, Cell cell) {
        if (board.has_stone(cell) && board.chain_size(cell) == 1) lone.push_back(move);
      });
      const std::vector<float> black = ownership_of(board, lone);
      for (int i = 0; i < result.ownership.size(); ++i)
        result.ownership[i] = static_cast<float>(sign(position.to_move())) * black[i];
    }
  };
  Conversation engine = make_engine<Judge>();
  set_up(engine, "O..X.O... ...XXO... ...XOO... ...XXO... ...XOO...", 0.5F);
  EXPECT_EQ(engine.talk("komi -0.5\nplay b pass\ngenmove w"), "= \n\n= \n\n= E5\n\n");
}

TEST(Player, OneStoneMayTakeFourChainsAndSeveralStonesAreNoKo) {
  Conversation engine = make_engine();
  set_up(engine, "..X.. .XOX. XO.OX .XOX. ..X..", 7);
  EXPECT_EQ(engine.talk("play b c3"), "= \n\n");
  EXPECT_EQ(engine.position().prisoners_of(Color::black), 4);
  set_up(engine, ".XXO. XOO.O .XXO.", 7);
  EXPECT_EQ(engine.talk("play b d2\nplay w c2"), "= \n\n= \n\n");
}

TEST(Player, AResignationLeavesTheBoardAsItWas) {
  class Gloomy final : public FakeEvaluator {
    void fill(const Position& position, Evaluation& result) const override {
      result.value = Value::of_result(-40.0F * static_cast<float>(sign(position.to_move())));
    }
  };
  Conversation engine = make_engine<Gloomy>("chinese", 5);
  engine.session().engine.settings().play.resign_winrate = 0.02;
  Position before = engine.position();
  while (engine.talk("genmove b") != "= resign\n\n") {
    ASSERT_NE(engine.talk("genmove w"), "= resign\n\n");
    ASSERT_LT(engine.position().move_count(), 40);
    before = engine.position();
  }
  EXPECT_EQ(engine.position(), before);
  EXPECT_NE(engine.talk("printsgf").find("RE[W+R]"), std::string::npos);
}

TEST(Player, KeepsItsPlayoutAdvantageWhileItPonders) {
  class Watchful final : public FakeEvaluator {
    void fill(const Position& /*position*/, Evaluation& /*result*/) const override {}
    void inspect(const Request& request) const override {
      EXPECT_EQ(request.playout_advantage, -2);
    }
  };
  auto owned = std::make_unique<Watchful>();
  const Watchful& evaluator = *owned;
  PlayerSettings settings;
  settings.play = {.visits = 5, .playout_advantage = 2};
  Conversation engine(std::move(owned), settings, Position({9, 9}, {}, 7));
  engine.talk("play b e5\ngenmove w");
  const int64_t before = evaluator.evaluations();
  engine.session().engine.ponder(engine.position(),
                                 [&] { return evaluator.evaluations() > before + 5; });
  EXPECT_GT(before, 0);
}

TEST(Player, ManyThreadsAnalysePonderAndPlay) {
  Conversation engine = make_engine("japanese", 300);
  engine.session().engine.settings().threads = 3;
  Player& player = engine.session().engine;
  int reports = 0;
  player.analyse(engine.position(), {[&] { return reports >= 3; },
                                     [&](const SearchReport&) { ++reports; },
                                     0.002,
                                     {},
                                     OwnershipDetail::each_move});
  engine.talk("genmove b");
  int looks = 0;
  player.ponder(engine.position(), [&] { return ++looks > 10; });
  EXPECT_TRUE(engine.talk("kata-genmove_analyze w").starts_with("=\ninfo move "));
}

}  // namespace
}  // namespace keima
