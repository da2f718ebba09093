#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "net/graph/architecture.h"
#include "selfplay/shard_writer.h"
#include "tests/support/batches.h"
#include "tests/support/games.h"
#include "tests/support/scratch.h"
#include "train/data/replay_window.h"
#include "train/data/stored_games.h"
#include "train/run/schedule.h"

namespace keima {
namespace {

const KeimaEncoder kEncoder;

// Each position's target is the point beside the last move, and Black owns its own stones.
GameRecord short_game(int size) {
  GameRecord game;
  game.shape = {size, size};
  game.rules = "cgos";
  game.score = 6;
  game.ownership.resize(size * size);
  game.ownership[1] = 1;
  game.moves = {{{Color::black, Move::at(1, 0)}, 0, 1, 1, {0.5F, 0, 0}, {{Move::pass(), 9}}},
                {{Color::white, Move::at(2, 2)},
                 0,
                 1,
                 1,
                 {0.2F, 0, -2},
                 {{Move::at(1, 0), 3}, {Move::pass(), 1}}}};
  return game;
}

TEST(TrainingRows, ValuesMixTheResultWithLaterSearchesForTheSideToMove) {
  const auto rows = encode_game(short_game(5), kEncoder, {.outcome_share = 0.25, .td_lambda = 0.5});
  ASSERT_EQ(rows.size(), 2);
  // Black's later wins are 0.6 at the second move and 0.55 at the first; its leads are 2 and 1.
  EXPECT_NEAR(rows[0].target(head_named("value"))[0], 0.25 + 0.75 * 0.55, 1e-6);
  EXPECT_NEAR(rows[1].target(head_named("value"))[2], 0.25 + 0.75 * 0.6, 1e-6);
  EXPECT_NEAR(rows[0].target(head_named("score"))[0], 0.25 * 6 + 0.75 * 1, 1e-6);
  EXPECT_NEAR(rows[1].target(head_named("score"))[0], -(0.25 * 6 + 0.75 * 2), 1e-6);
  EXPECT_EQ(rows[0].target(head_named("ownership"))[1], 1);
  EXPECT_EQ(rows[1].target(head_named("ownership"))[1], -1);
}

TEST(TrainingRows, OwnershipMixesTheFinalBoardWithLaterSearchesAsValuesDo) {
  GameRecord game = short_game(5);
  for (MoveRecord& move : game.moves) move.ownership.resize(25);
  game.moves[0].ownership[1] = -8;
  game.moves[1].ownership[1] = 4;
  game.moves[1].ownership[2] = -8;
  const auto rows = encode_game(game, kEncoder, {.outcome_share = 0.25, .td_lambda = 0.5});
  // Point 1 ends as Black's. Its later means are 0.75 at the second move, and -0.125 at the first.
  EXPECT_EQ(rows[0].target(head_named("ownership"))[1], 0.25 - 0.75 * 0.125);
  EXPECT_EQ(rows[1].target(head_named("ownership"))[1], -(0.25 + 0.75 * 0.75));
  EXPECT_EQ(rows[0].target(head_named("ownership"))[2], -0.75 * 0.25);
  EXPECT_EQ(rows[1].target(head_named("ownership"))[2], 0.75 * 0.5);
}

TEST(TrainingRows, ALabelGivesEveryTargetForTheSideToMoveInItsOwnPosition) {
  GameRecord game = short_game(2);
  game.moves.resize(1);
  game.other_heads = {"unknown", "reply"};
  // White passes first, so Black is to move.
  game.labels = {{.view = {.move = 1, .komi = 3, .to_move = Color::white, .detour = {Move::pass()}},
                  .value = {0.7F, 0.1F, 2.5F},
                  .policy = {0, Label::kNever, 16, 64, 32},
                  .ownership = {64, 32, 0, -16},
                  .others = {{1}, {2, 1, 2, 2, -20}}}};
  TargetOptions options;
  options.extra_heads["reply"] = options.extra_heads["soft_policy"] = true;
  const auto rows = encode_game(game, kEncoder, options);
  ASSERT_EQ(rows.size(), 1);
  ASSERT_EQ(row_count(game), 1);
  const auto expect_target = [&](const char* head, const std::vector<double>& wanted, double unit) {
    const std::vector<float> target = rows[0].target(head_named(head));
    ASSERT_EQ(target.size(), wanted.size()) << head;
    for (size_t i = 0; i < target.size(); ++i)
      EXPECT_NEAR(target[i] / unit, wanted[i], 1e-4) << head;
  };
  expect_target("policy", {1, 0, std::exp(-1), std::exp(-4), std::exp(-2)}, 65535);
  expect_target("soft_policy", {1, 0, std::exp(-0.5), std::exp(-2), std::exp(-1)}, 65535);
  expect_target("reply", {1, std::exp(-1), 1, 1, 0}, 65535);
  expect_target("value", {0.7, 0.1, 0.2}, 1);
  expect_target("score", {2.5}, 1);
  expect_target("ownership", {1, 0.5, 0, -0.25}, 1);
  EXPECT_FLOAT_EQ(rows[0].globals[KeimaEncoder::komi], -0.3F);
  EXPECT_EQ(rows[0].globals[KeimaEncoder::pass_ends_game], 1);

  // The komi stays where it decides whether a pass wins.
  game.labels.resize(50, game.labels[0]);
  for (const TrainingRow& row : encode_game(game, kEncoder, {.komi_shift_share = 0.5}))
    EXPECT_FLOAT_EQ(row.globals[KeimaEncoder::komi], -0.3F);

  // Where dead stones are removed, most rows hide the pass as a search does. Black's lead before
  // komi stays what the teacher said.
  game.rules = "chinese";
  int hidden = 0;
  std::set<float> komis;
  for (const TrainingRow& row : encode_game(game, kEncoder, {.komi_shift_share = 0.5})) {
    const float komi = std::round(-10 * row.globals[KeimaEncoder::komi]);
    EXPECT_EQ(row.target(head_named("score"))[0] + komi, 2.5 + 3);
    EXPECT_EQ(row.target(head_named("value")).empty(), komi != 3);
    komis.insert(komi);
    hidden += row.globals[KeimaEncoder::pass_ends_game] == 0 ? 1 : 0;
  }
  EXPECT_GT(hidden, 25);
  EXPECT_LT(hidden, 50);
  EXPECT_GT(komis.size(), 2);
}

TEST(TrainingRows, AWeightIsTheMeanNumberOfRows) {
  GameRecord game = short_game(5);
  game.moves[0].weight = 0.25F;
  game.moves[1].weight = 1.5F;
  int rows = 0;
  for (game.id = 0; game.id < 2000; ++game.id) {
    ASSERT_EQ(encode_game(game, kEncoder, {}).size(), row_count(game));
    rows += row_count(game);
  }
  EXPECT_NEAR(rows / 2000.0, 1.75, 0.05);
}

TEST(TrainingBatch, ASymmetryMovesInputsPolicyAndOwnershipTogether) {
  const TrainingRow small = encode_game(short_game(4), kEncoder, {})[1];
  const TrainingRow large = encode_game(short_game(6), kEncoder, {})[1];
  std::set<int> images;
  for (int symmetry = 0; symmetry < 8; ++symmetry) {
    TrainingBatch batch;
    fill_batch({{&small, symmetry}, {&large, 0}}, batch);
    batch = with_symmetries_applied(batch);
    ASSERT_EQ(batch.input.width, 6);
    EXPECT_TRUE(batch.padded);
    for (int point = 0; point < 36; ++point) {
      const uint32_t planes = batch.input.planes[point];
      const bool marked = (planes >> KeimaEncoder::last_move & 1) != 0;
      EXPECT_EQ((planes & 1) != 0, point % 6 < 4 && point / 6 < 4);
      EXPECT_EQ(batch.targets["policy"].values[point], marked ? 0.75F : 0);
      EXPECT_EQ(batch.targets["ownership"].values[point], marked ? -1 : 0);
      if (marked) images.insert(point);
    }
    EXPECT_EQ(batch.targets["policy"].values[36], 0.25F);
    EXPECT_EQ(batch.targets["score"].values[0],
              small.target(head_named("score"))[0] / score_unit(16));
  }
  EXPECT_EQ(images.size(), 8);
}

TEST(ReplayWindow, GrowsByThePublishedFormulaAndDropsTheOldest) {
  ReplayWindow window({.min_rows = 100, .max_rows = 600});
  TrainingRow row = encode_game(short_game(4), kEncoder, {})[0];
  const auto fill_to = [&](int count) {
    while (window.rows_added() < count) {
      row.globals = {static_cast<float>(window.rows_added())};
      window.add({row});
    }
    return window.size();
  };
  EXPECT_EQ(fill_to(80), 80);
  EXPECT_EQ(fill_to(1600), 473);  // 100 · (1 + 0.4 · (8 − 1) / 0.75)
  EXPECT_EQ(fill_to(5000), 600);
  Random random(1);
  TrainingBatch batch;
  for (const int newest : {10, 600, 10'000}) {
    window.sample(8000, newest, random, batch);
    EXPECT_EQ(std::ranges::min(batch.input.globals), 5000 - std::min(newest, 600));
    EXPECT_EQ(std::ranges::max(batch.input.globals), 4999);
  }
}

TEST(Schedule, RisesHoldsAndFalls) {
  TrainOptions options;
  options.warmup_steps = 9;
  options.decay_share = 0.5;
  options.final_rate = 0.2;
  EXPECT_DOUBLE_EQ(rate_share(options, 0, 0), 0.1);
  EXPECT_DOUBLE_EQ(rate_share(options, 50, 0.5), 1);
  EXPECT_DOUBLE_EQ(rate_share(options, 50, 0.75), 0.6);
  EXPECT_DOUBLE_EQ(rate_share(options, 50, 1.1), 0.2);
  options.decay_share = 0;
  EXPECT_DOUBLE_EQ(rate_share(options, 50, 1.1), 1);
}

TEST(StoredGames, TheWindowTakesTheNewestGamesWhicheverShardHoldsThem) {
  const ScratchFolder folder;
  // Each of two workers wrote an old game on 3x3 and then a new one on 4x4.
  for (int worker = 0; worker < 2; ++worker) {
    ShardWriter writer(folder.path());
    for (GameRecord game : {short_game(3), short_game(4)}) {
      game.networks = {"any"};
      game.id = game.time = 10 * game.shape.width + worker;
      writer.write(game);
    }
  }
  ShardReader reader(folder.path());
  ReplayWindow window({4, 4});
  read_into_window(reader, kEncoder, {}, 0, window, /*threads=*/3);
  EXPECT_EQ(window.rows_added(), 8);
  Random random(1);
  TrainingBatch batch;
  for (int draw = 0; draw < 50; ++draw) {
    window.sample(1, window.size(), random, batch);
    ASSERT_EQ(batch.input.width, 4);
  }
}

TEST(Rows, TheReplyIsTheNextMovesTargetUnderTheSameSymmetry) {
  TargetOptions options;
  options.extra_heads["reply"] = true;
  const std::vector<TrainingRow> rows = encode_game(short_game(3), kEncoder, options);
  TrainingBatch batch;
  for (int symmetry = 0; symmetry < 8; ++symmetry) {
    fill_batch({{&rows[0], symmetry}, {&rows[1], symmetry}}, batch);
    batch = with_symmetries_applied(batch);
    const std::vector<float>& policy = batch.targets["policy"].values;
    std::vector<float> expected(policy.begin() + 10, policy.end());
    expected.resize(20);
    EXPECT_EQ(batch.targets["reply"].values, expected);
    EXPECT_EQ(batch.targets["reply"].known, (std::vector<float>{1, 0}));
  }
  fill_batch({{&rows[1], 0}}, batch);
  EXPECT_TRUE(batch.targets["reply"].values.empty());
}

}  // namespace
}  // namespace keima
