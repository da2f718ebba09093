#include "train/pace.h"

#include <gtest/gtest.h>

#include <cstdint>

namespace keima {
namespace {

// At 0.002, with growth soon after, a leg from this age ended weaker than it began.
TEST(Pace, ARunOfSomeHoursKeepsItsSizeAndTakesSmallSteps) {
  for (const int64_t rows : {5'600'000, 12'000'000}) {
    const Pace pace = pace_at(RunSettings(), rows);
    EXPECT_EQ(pace.network, (NetworkSize{6, 48}));
    EXPECT_DOUBLE_EQ(pace.learning_rate, 0.00064);
  }
}

TEST(Pace, NoStageStepsBack) {
  const RunSettings settings;
  Pace before = pace_at(settings, 0);
  for (int64_t rows = 1; rows < 1'000'000'000; rows += rows / 4 + 1) {
    SCOPED_TRACE(rows);
    const Pace pace = pace_at(settings, rows);
    EXPECT_LE(pace.learning_rate, before.learning_rate);
    EXPECT_GE(pace.effort, before.effort);
    EXPECT_GE(pace.generation_rows, before.generation_rows);
    EXPECT_GE(pace.network.blocks, before.network.blocks);
    EXPECT_GE(pace.network.channels, before.network.channels);
    before = pace;
  }
  EXPECT_EQ(before.network, (NetworkSize{10, 96}));
}

}  // namespace
}  // namespace keima
