#include "train/run/stages.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "net/graph/architecture.h"

namespace keima {
namespace {

// At 0.002, with growth soon after, a job from this age ended weaker than it began.
TEST(Stages, ARunOfSomeHoursKeepsItsSizeAndTakesSmallSteps) {
  for (const int64_t rows : {5'600'000, 12'000'000}) {
    const Stage stage = stage_at(RunSettings(), rows);
    EXPECT_EQ(stage.network, (NetworkSize{6, 48}));
    EXPECT_DOUBLE_EQ(stage.learning_rate, 0.00064);
  }
}

TEST(Stages, NoStageStepsBack) {
  const RunSettings settings;
  Stage before = stage_at(settings, 0);
  for (int64_t rows = 1; rows < 1'000'000'000; rows += rows / 4 + 1) {
    SCOPED_TRACE(rows);
    const Stage stage = stage_at(settings, rows);
    EXPECT_LE(stage.learning_rate, before.learning_rate);
    EXPECT_GE(stage.effort, before.effort);
    EXPECT_GE(stage.generation_rows, before.generation_rows);
    EXPECT_GE(stage.network.blocks, before.network.blocks);
    EXPECT_GE(stage.network.channels, before.network.channels);
    before = stage;
  }
  EXPECT_EQ(before.network, (NetworkSize{10, 96}));
}

// The figures are those of the table in docs/training.md.
TEST(Stages, TheDefaultsAreAsDocumented) {
  struct Row {
    int64_t start;
    NetworkSize network;
    int visits;
    double learning_rate;
    int generation_rows;
  };
  const std::vector<Row> rows = {{0, {2, 32}, 16, 0.008, 2500},
                                 {100'000, {4, 32}, 16, 0.004, 5000},
                                 {600'000, {4, 32}, 24, 0.0028, 10'000},
                                 {2'500'000, {6, 48}, 32, 0.002, 15'000},
                                 {5'000'000, {6, 48}, 48, 0.00064, 25'000},
                                 {15'000'000, {8, 64}, 48, 0.0004, 37'500},
                                 {50'000'000, {10, 96}, 64, 0.00024, 50'000}};
  const RunSettings settings;
  for (int index = 0; index < std::ssize(rows); ++index) {
    SCOPED_TRACE(index);
    const Row& row = rows[index];
    const Stage stage = stage_at(settings, row.start);
    EXPECT_EQ(stage.index, index);
    EXPECT_EQ(stage.network, row.network);
    EXPECT_EQ(stage.visits, row.visits);
    EXPECT_DOUBLE_EQ(stage.learning_rate, row.learning_rate);
    EXPECT_EQ(stage.generation_rows, row.generation_rows);
    EXPECT_EQ(stage_at(settings, std::max<int64_t>(row.start - 1, 0)).index,
              std::max(index - 1, 0));
  }
}

TEST(Stages, AnotherTableReplacesThemAll) {
  RunSettings settings;
  settings.train.stages = "0.5 3x40 2.5 0.1 3";
  EXPECT_EQ(stage_at(settings, 49'999).index, 0);
  const Stage last = stage_at(settings, 1'000'000'000);
  EXPECT_EQ(last.index, 1);
  EXPECT_EQ(last.network, (NetworkSize{3, 40}));
  EXPECT_EQ(last.visits, 40);
  EXPECT_DOUBLE_EQ(last.learning_rate, 0.0008);
  EXPECT_EQ(last.generation_rows, 7500);
  EXPECT_EQ(last.average_steps, 48);

  const Model network = make_residual_network(1, 4, 1);
  EXPECT_EQ(presumed_rows(RunSettings(), network), 600'000);
  EXPECT_EQ(presumed_rows(settings, network), 50'000);
  settings.train.stages = "";
  EXPECT_EQ(stage_at(settings, 1'000'000'000).index, 0);
  EXPECT_EQ(presumed_rows(settings, network), 0);
}

TEST(Stages, AFaultInTheTableNamesTheStageAndTheColumn) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"1 4x32 1 0.5", "stage 2: it must be START BLOCKSxCHANNELS"},
      {"1 4x32 1 0.5 2,", "stage 3: it must be"},
      {"0 4x32 1 0.5 2", "stage 2: START must be more than 0"},
      {"2 4x32 1 0.5 2, 2 4x32 1 0.5 2", "stage 3: START must be more than 2"},
      {"1 x32 1 0.5 2", "BLOCKS must be a whole number from 1 to 80, not ''"},
      {"1 4x2000 1 0.5 2", "CHANNELS must be"},
      {"1 4x32 0.5 0.5 2", "VISITS must be a number from 1 to 100"},
      {"1 4x32 1 nan 2", "RATE must be"},
      {"1 4x32 1 0.5 2.5", "ROWS must be a whole number"},
      {"1 4x32 1 0.5 2,\n2 4x32 1 0.5 2", "end each row with a backslash"}};
  for (const auto& [table, message] : faults) {
    try {
      parse_stages(table);
      ADD_FAILURE() << table;
    } catch (const UsageError& error) {
      EXPECT_NE(std::string(error.what()).find(message), std::string::npos) << error.what();
    }
  }
}

TEST(Stages, TheGamesOnAGpuGrowWithTheWindow) {
  RunSettings settings;
  settings.engine.threads = 16;
  const auto games_at = [&](int64_t rows) {
    return settings.for_selfplay(256, rows).games_per_batch();
  };
  EXPECT_EQ(games_at(0), 16);
  // The window then holds 756,000 rows, which are those of 291 games in each of 32 batches.
  EXPECT_EQ(games_at(10'000'000), 256);
  // And here 136,000.
  EXPECT_EQ(games_at(1'000'000), 52);
  settings.selfplay.batch_size = 100;
  EXPECT_EQ(games_at(0), 100);
}

}  // namespace
}  // namespace keima
