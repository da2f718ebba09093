#include <gtest/gtest.h>

#include "core/notation.h"
#include "match/table.h"
#include "tests/support/evaluators.h"
#include "tests/support/gtp_session.h"

namespace keima {
namespace {

using Words = std::vector<std::string>;

constexpr Shape kShape{5, 5};
constexpr double kHour = 3600;

PlayerSettings settings_with(int visits) {
  // The pass check is left out, since it searches less when it is short of time.
  PlayerSettings settings = for_match({.ending = EndingStyle::counted});
  settings.play.visits = visits;
  return settings;
}

// A game at a table, between two players with the same settings.
Words match_moves(const PlayerSettings& settings, double clock) {
  const Conditions conditions{{kShape, "cgos", 3.5}, {.clock = clock}};
  const auto player = [&](const char* name) {
    return std::make_shared<Competitor>(
        evaluator_player(name, "hash", std::make_shared<HashEvaluator>(), settings));
  };
  Fixture fixture{player("a"), player("b"), 1, {}};
  fixture.opening.shape = kShape;
  const SgfGame game = Table(conditions, [] { return false; }).play(fixture);
  Words moves;
  for (const SgfGame::Node& node : game.moves) moves.push_back(vertex_text(node.turn.move, kShape));
  return moves;
}

// The first moves of a game between two GTP engines that each have an hour.
Words gtp_moves(const PlayerSettings& settings, size_t count) {
  const auto engine = [&] {
    return Conversation(std::make_unique<HashEvaluator>(), settings,
                        Position(kShape, rules_named("cgos"), 3.5));
  };
  std::array engines = {engine(), engine()};
  for (Conversation& each : engines) each.talk("time_settings 3600 0 0");
  Words moves;
  for (size_t turn = 0; turn < count; ++turn) {
    const char color = turn % 2 == 0 ? 'b' : 'w';
    const std::string reply = engines[turn % 2].talk(fmt::format("genmove {}", color));
    moves.push_back(reply.substr(2, reply.find('\n') - 2));
    engines[1 - turn % 2].talk(fmt::format("play {} {}", color, moves.back()));
  }
  return moves;
}

// A move that is allowed no time gets only the root's evaluation, however fast the machine is.
TEST(OwnPlayer, OnAClockItManagesItsTimeAsGtpDoes) {
  const Words unhurried = match_moves(settings_with(60), kNoLimit);
  const Words hurried = match_moves(settings_with(1), kNoLimit);
  ASSERT_NE(hurried, unhurried);

  PlayerSettings settings = settings_with(60);
  EXPECT_EQ(match_moves(settings, kHour), unhurried);
  EXPECT_EQ(gtp_moves(settings, unhurried.size()), unhurried);

  settings.play.clock_seconds = 0;
  EXPECT_EQ(match_moves(settings, kHour), hurried);
  EXPECT_EQ(gtp_moves(settings, hurried.size()), hurried);
  EXPECT_EQ(match_moves(settings, kNoLimit), unhurried);
}

}  // namespace
}  // namespace keima
