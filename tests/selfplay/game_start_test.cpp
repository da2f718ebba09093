#include "selfplay/game_start.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "tests/support/games.h"

namespace keima {
namespace {

// Black leads by 3 points, and by 10 for each stone that it has over White, less the komi.
class StoneCounter final : public FakeEvaluator {
 public:
  explicit StoneCounter(float exaggeration) : exaggeration_(exaggeration) {}

 private:
  void fill(const Position& position, Evaluation& result) const override {
    const Board& board = position.board();
    const auto stones = board.stone_count(Color::black) - board.stone_count(Color::white);
    const float lead = 3 + 10 * static_cast<float>(stones) - position.komi();
    result.value.score = static_cast<float>(sign(position.to_move())) * exaggeration_ * lead;
  }

  float exaggeration_;
};

TEST(GameStart, EachKindHasItsShare) {
  SelfplaySettings settings;
  settings.selfplay.other_sizes = "13:0.2, 19:0.1";
  settings.selfplay.handicap_share = 0.25;
  settings.selfplay.opening_share = 0.4;
  constexpr int kDraws = 4000;
  std::map<int, double> sizes;
  std::map<int, std::set<size_t>> stones;
  double handicaps = 0;
  double openings = 0;
  Random random(1);
  for (int draw = 0; draw < kDraws; ++draw) {
    const GameStart start = draw_start(settings, random);
    sizes[start.shape.width] += 1.0 / kDraws;
    handicaps += start.handicap.empty() ? 0 : 1.0 / kDraws;
    openings += start.opening.empty() ? 0 : 1.0 / kDraws;
    stones[start.shape.width].insert(start.handicap.size());
  }
  EXPECT_NEAR(sizes[9], 0.7, 0.03);
  EXPECT_NEAR(sizes[13], 0.2, 0.03);
  EXPECT_NEAR(sizes[19], 0.1, 0.03);
  EXPECT_NEAR(handicaps, 0.25, 0.03);
  EXPECT_NEAR(openings, 0.75 * 0.4, 0.03);
  EXPECT_EQ(stones[9], std::set<size_t>({0, 2, 3, 4}));
  EXPECT_EQ(*stones[19].rbegin(), 9);
}

void expect_fair_komis(float exaggeration) {
  SelfplaySettings settings = small_selfplay(7);
  SelfplayOptions& options = settings.selfplay;
  options.komi_spread = options.wide_komi_share = 0;
  options.handicap_share = options.opening_share = 0.5;
  options.max_moves_per_point = 0.2;
  std::set<std::pair<size_t, float>> seen;
  NamedNetwork network{"counter", std::make_shared<StoneCounter>(exaggeration)};
  Worker worker(
      settings, 1, 1, [&] { return network; },
      [&](const GameRecord& game) {
        validate(game);
        EXPECT_EQ(game.moves[0].turn.player, game.setup.empty() ? Color::black : Color::white);
        const auto random_moves = std::ranges::count(game.moves, 0, &MoveRecord::visits);
        for (int move = 0; move < random_moves; ++move) EXPECT_EQ(game.moves[move].weight, 0);
        if (!game.setup.empty()) {
          EXPECT_LE(game.komi, 3 + 10 * game.setup.size());
        } else {
          EXPECT_EQ(game.komi, random_moves == 0 ? 7 : 3 + 10 * (random_moves % 2));
        }
        seen.emplace(game.setup.size(), game.komi);
      },
      100);
  worker.run([] { return false; });
  for (const auto& [stones, komi] : {std::pair(0, 7), {0, 3}, {0, 13}, {2, 23}, {3, 33}})
    EXPECT_TRUE(seen.contains({stones, komi})) << stones << " stones, komi " << komi;
  EXPECT_GT(seen.size(), 15) << "some handicaps are only partly made up for";
}

TEST(GameStart, TheNetworkFindsTheFairKomi) { expect_fair_komis(1); }

TEST(GameStart, SoDoesOneThatOverratesEachPoint) { expect_fair_komis(2.7F); }

}  // namespace
}  // namespace keima
