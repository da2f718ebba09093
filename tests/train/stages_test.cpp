#include "train/run/stages.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "train/run/job_clock.h"
#include "train/run/learning_rate.h"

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

TEST(Schedule, AJobThatTrainsOnlyAtItsEndStillGoesThroughTheWholeSchedule) {
  TrainOptions options;
  options.minutes = 1e-9;
  options.warmup_steps = 0;
  LegClock job(options, {});
  job.start();
  while (job.seconds_left() > 0) {
  }
  EXPECT_GE(job.progress(0), 1);
  EXPECT_EQ(job.training_progress(0), 0);
  EXPECT_EQ(rate_share(options, 0, job.training_progress(0)), 1);
  EXPECT_DOUBLE_EQ(rate_share(options, 0, job.training_progress(1)), options.final_rate);
  job.add_generation();
  EXPECT_GE(job.training_progress(0), 1);
}

}  // namespace
}  // namespace keima
