#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <set>

#include "core/scoring.h"
#include "tests/support/games.h"

namespace keima {
namespace {

TEST(Selfplay, AGamePlaysTheSameAloneAndInABatch) {
  for (const RootMethod method : {RootMethod::gumbel, RootMethod::puct}) {
    SelfplaySettings settings = small_selfplay();
    settings.selfplay.root.method = method;
    settings.selfplay.opening_share = 0.5;
    const std::vector<GameRecord> batched = play_games(settings, 24, 3);
    ASSERT_EQ(batched.size(), 24);

    HashEvaluator evaluator;
    const NetworkSource source = [] { return NamedNetwork{"hash", nullptr}; };
    std::vector<GameRecord> alone;
    const GameSink sink = [&](const GameRecord& game) { alone.push_back(game); };
    for (int number = 0; number < 24; ++number) {
      SelfplayGame game(settings, mix(1, number), source, sink);
      do {
        Leaf leaf(game.search().position());
        for (Search::Gathered got{};
             (got = game.search().gather(leaf)) != Search::Gathered::done;) {
          if (got != Search::Gathered::leaf) continue;
          leaf.evaluation = evaluator.evaluate(leaf.position);
          game.search().absorb(leaf);
        }
      } while (game.play_move());
    }
    std::ranges::sort(alone, {}, &GameRecord::id);
    EXPECT_TRUE(alone == batched);
  }
}

TEST(Selfplay, RecordsAreTrueToTheirGames) {
  std::set<float> komis;
  for (const GameRecord& game : play_games(small_selfplay(), 30)) {
    Position position = start_position(game);
    for (const MoveRecord& move : game.moves) {
      const Board& board = position.board();
      ASSERT_TRUE(position.is_legal(move.turn.move));
      EXPECT_EQ(move.turn.player, position.to_move());
      EXPECT_FALSE(move.turn.move.is_pass()
                       ? position.move_count() < 9
                       : board.is_true_eye(board.cell(move.turn.move), move.turn.player));
      float total = 0;
      for (const TargetShare& entry : move.target) total += entry.share;
      EXPECT_NEAR(total / TargetShare::kWhole, 1, 0.003);
      position.play(move.turn.move);
    }
    EXPECT_EQ(game.moves.front().ownership.size(), game.shape.area());
    EXPECT_EQ(game.ending == Ending::passes, position.is_over());
    EXPECT_EQ(game.score, score(position));
    EXPECT_EQ(std::accumulate(game.ownership.begin(), game.ownership.end(), -game.komi),
              game.score);
    EXPECT_EQ(std::fmod(game.komi, 0.5F), 0);
    komis.insert(game.komi);
  }
  EXPECT_GE(komis.size(), 6);
}

TEST(Selfplay, TheGamesInProgressFollowTheBatchSizeAndNoneIsLost) {
  SelfplaySettings settings = small_selfplay();
  settings.selfplay.batch_size = 2;
  const NamedNetwork network{"hash", std::make_shared<HashEvaluator>()};
  std::vector<GameRecord> games;
  Worker worker(
      settings, 1, 1, [&] { return NamedNetwork(network); },
      [&](const GameRecord& game) { games.push_back(game); }, 120);
  // A game that has only just begun is not yet counted, so this takes the most over some time.
  const auto most_in_progress_until = [&](size_t finished) {
    size_t most = 0;
    while (games.size() < finished) {
      int steps = 0;
      worker.run([&] { return ++steps > 20; });
      most = std::max(most, worker.unfinished().size());
    }
    return most;
  };
  EXPECT_EQ(most_in_progress_until(8), 4);
  worker.set_batch_size(6);
  EXPECT_EQ(most_in_progress_until(40), 12);
  worker.set_batch_size(1);
  most_in_progress_until(90);
  EXPECT_EQ(most_in_progress_until(100), 2);
  worker.run([] { return false; });
  std::ranges::sort(games, {}, &GameRecord::id);
  EXPECT_TRUE(games == play_games(settings, 120));
}

TEST(Selfplay, PausedGamesGoOnWithTheNewNetwork) {
  NamedNetwork network{"old", std::make_shared<HashEvaluator>(1)};
  const std::weak_ptr<Evaluator> old = network.evaluator;
  std::vector<GameRecord> games;
  Worker worker(
      small_selfplay(7), 1, 1, [&] { return network; },
      [&](const GameRecord& game) { games.push_back(game); }, 4);
  worker.run([&] { return worker.counts().evaluations >= 200; });
  network = {"new", std::make_shared<HashEvaluator>(2)};
  worker.run([] { return false; });
  ASSERT_EQ(games.size(), 4);
  for (const GameRecord& game : games) {
    EXPECT_EQ(game.networks, std::vector<std::string>({"old", "new"}));
    EXPECT_EQ(game.moves.back().network, 1);
  }
  EXPECT_TRUE(old.expired());
}

TEST(Scheduler, KeepsNetworksAndBoardSizesInSeparateBatches) {
  const std::array settings = {small_selfplay(4), small_selfplay(5)};
  const auto source_of = [](int seed) -> NetworkSource {
    return [network = NamedNetwork{"", std::make_shared<HashEvaluator>(seed)}] { return network; };
  };
  const std::array sources = {source_of(1), source_of(2)};
  const auto play = [&](int batch_size) {
    std::set<uint64_t> ids;
    const GameSink sink = [&](const GameRecord& game) { ids.insert(game.id); };
    int started = 0;
    Scheduler scheduler(
        [&]() -> std::unique_ptr<ScheduledGame> {
          if (started == 12) return nullptr;
          ++started;
          return std::make_unique<SelfplayGame>(settings[started % 2], started,
                                                sources[started / 2 % 2], sink);
        },
        batch_size);
    while (scheduler.step()) {
    }
    return ids;
  };
  EXPECT_EQ(play(8).size(), 12);
  EXPECT_EQ(play(8), play(1));
}

class BlackWins final : public FakeEvaluator {
  void fill(const Position& position, Evaluation& result) const override {
    result.value.win = position.to_move() == Color::black ? 1 : 0;
  }
};

std::vector<MoveRecord> first_moves(const SelfplaySettings& settings, NamedNetwork network) {
  std::vector<MoveRecord> moves;
  Worker worker(
      settings, 1, 1, [&] { return network; },
      [&](const GameRecord& game) {
        moves.insert(moves.end(), game.moves.begin() + 3, game.moves.begin() + 20);
      },
      30);
  worker.run([] { return false; });
  return moves;
}

TEST(Selfplay, MostMovesOfADecidedGameAreHurriedAndNotTrainedOn) {
  SelfplaySettings settings = small_selfplay(9);
  settings.selfplay.visits = 40;
  settings.selfplay.surprise_share = 0;
  settings.selfplay.decided_effort = 0.25;
  settings.selfplay.max_moves_per_point = 0.25;
  std::array<double, 2> moves{};
  std::array<double, 2> visits{};
  for (const MoveRecord& move : first_moves(settings, {"", std::make_shared<BlackWins>(), 2})) {
    ++moves.at(static_cast<int>(move.weight));
    visits.at(static_cast<int>(move.weight)) += move.visits;
  }
  EXPECT_NEAR(moves[1] / (moves[0] + moves[1]), 0.25, 0.06);
  // Half of the visits at twice the effort, and those kept from the move before.
  EXPECT_GE(visits[1] / moves[1], 40);
  EXPECT_LT(visits[1] / moves[1], 40 + visits[0] / moves[0]);
  EXPECT_LT(visits[0] / moves[0], 16);
}

TEST(Selfplay, AMoveWeighsMoreWhenTheSearchDisagreesWithThePolicy) {
  SelfplaySettings settings = small_selfplay(9);
  settings.selfplay.max_moves_per_point = 0.25;
  settings.selfplay.decided_effort = 1;
  for (const MoveRecord& move :
       first_moves(settings, {"", std::make_shared<UninformedEvaluator>()}))
    ASSERT_NEAR(move.weight, 0.5, 0.01);
  const auto noisy = first_moves(settings, {"", std::make_shared<HashEvaluator>()});
  EXPECT_EQ(std::ranges::max(noisy, {}, &MoveRecord::weight).weight, 4);
}

TEST(Selfplay, OnlyFullSearchesAreTrainedOn) {
  SelfplaySettings settings = small_selfplay();
  settings.selfplay.visits = 60;
  settings.selfplay.root = {.noise_weight = 0.25};
  settings.selfplay.full_share = 0.25;
  settings.selfplay.surprise_share = 0;
  settings.selfplay.decided_winrate = 1;
  std::array<double, 2> moves{};
  std::array<double, 2> visits{};
  for (const GameRecord& game : play_games(settings, 40)) {
    for (const MoveRecord& move : game.moves) {
      ++moves.at(static_cast<int>(move.weight));
      visits.at(static_cast<int>(move.weight)) += move.visits;
    }
  }
  EXPECT_NEAR(moves[1] / (moves[0] + moves[1]), 0.25, 0.04);
  EXPECT_GE(visits[1] / moves[1], 60);
  // A fast search has 12 visits, or more that it kept from a full one.
  EXPECT_LT(visits[0] / moves[0], 25);
}

}  // namespace
}  // namespace keima
