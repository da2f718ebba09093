#include "train/run/schedule.h"

#include <gtest/gtest.h>

#include "net/graph/architecture.h"
#include "train/run/job_clock.h"

namespace keima {
namespace {

// A job of 100 seconds on a run in its second stage, where a generation is 200 rows.
class ScheduleOfAJob : public testing::Test {
 protected:
  void SetUp() override {
    settings.train.minutes = 100.0 / 60;
    settings.train.generation_rows = 100;
    settings.train.batch_size = 10;
    settings.train.reuse = 3;
    state.checkpoint.network = make_residual_network(2, 32, 1);
    state.stage = stage_at(settings, 100'000);
    window.add(std::vector<TrainingRow>(1000));
  }

  RunSettings settings;
  RunState state;
  ReplayWindow window{WindowOptions{1000, 1000}};
  TrainingSchedule schedule{settings, state, window};
};

TEST_F(ScheduleOfAJob, ALateFirstGameDoesNotEndTheJob) {
  // Untimed training is taken to need as long as its rows did, but at most a tenth of the job.
  EXPECT_FALSE(schedule.has_enough_rows(30, 55, 45));
  EXPECT_FALSE(schedule.has_enough_rows(30, 89, 11));
  EXPECT_TRUE(schedule.has_enough_rows(30, 91, 9));
  EXPECT_FALSE(schedule.has_enough_rows(30, 4, 5));
  EXPECT_FALSE(schedule.has_enough_rows(0, 99, 1));
}

TEST_F(ScheduleOfAJob, GatheringLeavesTheTimeThatTrainingNeeds) {
  state.checkpoint.samples_per_second = 10;
  EXPECT_FALSE(schedule.has_enough_rows(90, 1, 28));
  EXPECT_TRUE(schedule.has_enough_rows(90, 1, 26));
}

TEST_F(ScheduleOfAJob, ASlowGenerationEndsAtTheFirstStagesRows) {
  EXPECT_TRUE(schedule.has_enough_rows(200, 1, 90));
  EXPECT_FALSE(schedule.has_enough_rows(199, 7, 90));
  EXPECT_TRUE(schedule.has_enough_rows(100, 9, 90));
  EXPECT_FALSE(schedule.has_enough_rows(99, 9, 90));
}

TEST_F(ScheduleOfAJob, AFewRowsWaitUnlessStepsAreOwed) {
  state.totals.generation = 1;
  EXPECT_FALSE(schedule.is_worth_training(49));
  EXPECT_TRUE(schedule.is_worth_training(50));
  state.checkpoint.samples_owed = 70;
  EXPECT_TRUE(schedule.is_worth_training(10));
  EXPECT_EQ(schedule.steps_for(10, false), 3 + 7);
}

TEST_F(ScheduleOfAJob, GrowthAddsAPassOverTheWindowAndWaitsLateInTheJob) {
  EXPECT_EQ(schedule.growth(0.6), (NetworkSize{4, 32}));
  EXPECT_EQ(schedule.growth(0.7), std::nullopt);
  EXPECT_EQ(schedule.steps_for(200, true), 60 + 100);
}

TEST(TrainingSchedule, AJobThatTrainsOnlyAtItsEndStillGoesThroughTheWholeSchedule) {
  TrainOptions options;
  options.minutes = 1e-9;
  options.warmup_steps = 0;
  JobClock job(options, {});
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

TEST(TrainingSchedule, AGenerationThatTheTimeWillCutShortDecaysByTheClock) {
  TrainOptions options;
  options.minutes = 1;
  JobState stored = JobClock(options, {}).state();
  stored.seconds = 50;
  const JobClock job(options, stored);
  EXPECT_DOUBLE_EQ(job.training_share(0.01, 30), 0.75);
  EXPECT_DOUBLE_EQ(job.training_share(0.9, 30), 0.9);
  stored.seconds = 60;
  EXPECT_EQ(JobClock(options, stored).training_share(0.01, 40), 1);
  options.minutes = kNoLimit;
  EXPECT_EQ(JobClock(options, {}).training_share(0.01, 30), 0.01);
}

}  // namespace
}  // namespace keima
