// The trial step within a job, on a stand-in for a GPU.

#include <spdlog/spdlog.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "selfplay/shard_writer.h"
#include "tests/support/games.h"
#include "tests/support/scratch.h"
#include "tests/train/memory/limited_memory.h"
#include "train/learner/learner_choice.h"
#include "train/learner/trial_step.h"
#include "train/run/run_start.h"
#include "train/training_loop.h"

namespace keima {
namespace {

class Trial : public testing::Test {
 protected:
  Trial() {
    spdlog::set_level(spdlog::level::off);
    setenv("KEIMA_BF16", "0", /*overwrite=*/1);
    setenv("KEIMA_FIRST_CONTACT", (folder / "first-contact").c_str(), /*overwrite=*/1);
    static_cast<SelfplaySettings&>(settings) = small_selfplay(5);
    settings.selfplay.visits = 2;
    settings.engine =
        EngineOptions{.device = "test:0", .backend = "torch", .threads = 1, .seed = 1}.resolved();
    // First contact's choice of these depends on timing, and they take memory.
    settings.engine.max_batch = 8;
    settings.engine.cuda_graphs = "false";
    settings.selfplay.batch_size = 4;
    settings.net.blocks = 1;
    settings.net.channels = 8;
    settings.train.batch_size = 256;
    settings.train.generation_rows = 200;
    settings.train.generations = 1;
    settings.train.minutes = kNoLimit;
    settings.rating.share = 0;
  }

  Checkpoint start() const { return starting_point(run, settings, std::nullopt, std::nullopt); }

  // Gives the network of one generation on the games in the folder, and its learner's busy time.
  std::pair<TensorMap, double> train_on_fixed_set(const Checkpoint& from) const {
    const RunState state = {from, read_totals(from.network), stage_at(settings, 0)};
    const auto data = make_fixed_source({folder / "set"}, settings, from.network);
    JobClock clock(settings.train, {});
    Trainer trainer(settings, state, *data, clock);
    const TrainedGeneration generation =
        trainer.train(200, {[](const TrainingSteps&) {}, [] { return false; }});
    return {generation.network.tensors, trainer.busy_seconds()};
  }

  void write_fixed_set(int size) const {
    ShardWriter writer(folder / "set");
    for (const GameRecord& game : play_games(small_selfplay(size), 3)) writer.write(game);
  }

  std::unique_ptr<TrainingLoop> selfplay_job(const Checkpoint& from) const {
    return std::make_unique<TrainingLoop>(
        run, settings, from, make_selfplay_source(run, settings, from.network), TrainingObserver());
  }

  // Enough for the small network's parts on 5x5, but neither for its batch nor for parts on 19x19.
  static constexpr int64_t kTightBytes = kSpareGpuBytes + (2 << 20);

  ScratchFolder folder;
  RunFolder run{folder / "run"};
  RunSettings settings;
};

TEST_F(Trial, LeavesTrainingAndItsRandomDrawsAsTheyWere) {
  write_fixed_set(5);
  const Checkpoint from = start();
  const auto [with_trial, busy_seconds] = train_on_fixed_set(from);
  settings.engine.device = "cpu";
  EXPECT_TRUE(train_on_fixed_set(from).first == with_trial);
  EXPECT_FALSE(from.network.tensors == with_trial);
  EXPECT_GT(busy_seconds, 0);
}

TEST_F(Trial, AJobWhoseBatchDoesNotFitTrainsOnWholeBatches) {
  const Checkpoint from = start();
  ASSERT_GT(peak_bytes_of([&] { selfplay_job(from); }), kTightBytes);
  const MemoryLimit limit(kTightBytes);
  const RunTotals totals = selfplay_job(from)->run();
  EXPECT_EQ(totals.generation, 1);
  EXPECT_EQ(totals.samples, 256 * totals.steps);
}

TEST_F(Trial, UsesTheLargestBoardAndStopsTheJobBeforeItPlays) {
  write_fixed_set(19);
  settings.train.batch_size = 16;
  const MemoryLimit limit(kTightBytes);
  EXPECT_TRUE(fails_with("16 rows of 19x19", [&] { train_on_fixed_set(start()); }));
  settings.selfplay.other_sizes = "19:0.01,7:0.1";
  EXPECT_TRUE(fails_with("16 rows of 19x19", [&] { selfplay_job(start()); }));
  EXPECT_TRUE(std::filesystem::is_empty(run.games()));
}

TEST_F(Trial, IsTakenAgainWhenTheNetworkGrows) {
  const Checkpoint from = start();
  settings.net.channels = 128;
  const std::unique_ptr<TrainingLoop> job = selfplay_job(from);
  const MemoryLimit limit(kTightBytes);
  EXPECT_TRUE(fails_with("left free for games", [&] { job->run(); }));
}

TEST_F(Trial, GamesPauseForItAndThenGoOn) {
  const Model network = start().network;
  const auto data = make_selfplay_source(run, settings, network);
  data->use_network(network);
  data->gather([](const DataCounts& counts) { return counts.evaluations > 0; });
  int64_t evaluations = 0;
  data->prepare_gpus(network, [&] {
    evaluations = data->counts().evaluations;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_EQ(data->counts().evaluations, evaluations);
  });
  const Stopwatch clock;
  while (data->counts().evaluations == evaluations && clock.seconds() < 60)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_GT(data->counts().evaluations, evaluations);
}

TEST_F(Trial, ItsTimeIsLeftOutOfTheJobs) {
  JobClock clock(settings.train, {});
  const Stopwatch whole;
  clock.start();
  double left_out = 0;
  clock.leave_out([&] {
    const Stopwatch part;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    left_out = part.seconds();
  });
  const double counted = clock.seconds_running();
  EXPECT_LE(counted + left_out, whole.seconds());
}

TEST(GpuLearner, NeverMovesToTheCpu) {
  EXPECT_TRUE(fails_with("cannot train on cuda:99: ", [] {
    choose_learner(NetOptions().make_network(1), {}, {.device = "cuda:99", .threads = 1});
  }));
}

TEST(GpuLearner, ItsTimeCountsTowardsTheFirstGpusLoad) {
  LoadMeter meter(EngineOptions{.device = "test:0,test:1", .backend = "torch"}.resolved());
  meter.update(0, 5, false);
  std::optional<MachineLoad> load;
  // One evaluation and one second of learning, over the same interval.
  while (!(load = meter.update(1, 6, false)))
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_NEAR(load->gpu_busy.at(0), load->evals_per_second, 1e-9);
  EXPECT_EQ(load->gpu_busy.at(1), 0);
}

}  // namespace
}  // namespace keima
