#include <spdlog/spdlog.h>

#include <chrono>
#include <set>
#include <thread>

#include "selfplay/record_format.h"
#include "tests/support/games.h"
#include "tests/support/scratch.h"
#include "tests/train/nfs/simulated_nfs.h"
#include "train/run/data_source.h"
#include "train/run/latest_network.h"
#include "train/run/metrics.h"
#include "train/run/repair.h"

namespace keima {
namespace {

namespace fs = std::filesystem;

class Nfs : public testing::Test {
 protected:
  Nfs() {
    spdlog::set_level(spdlog::level::off);
    make_folder(run.games());
    for (GameRecord& game : played) {
      game.time = 1;
      bytes += to_frame(game);
    }
  }

  static int read_new(ShardReader& reader) {
    int games = 0;
    reader.read_new([&](const GameRecord&) { ++games; });
    return games;
  }

  int stored_games() const {
    ShardReader reader(run.games());
    const int games = read_new(reader);
    EXPECT_EQ(reader.damaged(), 0);
    return games;
  }

  void show(const std::string& contents) const { write_file(shard, contents, Sync::later); }
  std::string with_zeros(size_t begin, size_t end) const {
    return std::string(bytes).replace(begin, end - begin, end - begin, '\0');
  }
  void make_old() const {
    fs::last_write_time(shard, fs::file_time_type::clock::now() - std::chrono::hours(1));
  }

  static constexpr int kGames = 12;
  static constexpr size_t kPage = 4096;

  ScratchFolder folder;
  RunFolder run{folder / "run"};
  Path shard = run.games() / "a.games";
  std::vector<GameRecord> played = play_games(small_selfplay(4), kGames);
  std::string bytes;
  SimulatedNfs nfs{folder.path()};
};

TEST_F(Nfs, ZerosThatLaterFillAreNoDamage) {
  ASSERT_GT(bytes.size(), 2 * kPage);
  for (size_t begin = 0; begin < kPage; begin += begin + 140 < kPage ? 131 : 7) {
    for (const size_t end : {kPage, 2 * kPage, bytes.size()}) {
      ShardReader reader = ShardReader::patient(run.games());
      show(with_zeros(begin, end));
      const int early = read_new(reader);
      EXPECT_EQ(read_new(reader), 0);
      show(bytes);
      ASSERT_EQ(early + read_new(reader), kGames) << begin << " to " << end;
      ASSERT_EQ(reader.damaged() + reader.duplicates(), 0) << begin << " to " << end;
    }
  }
}

TEST_F(Nfs, ALearnerLeavesSuchAShardInPlaceAndReadsPastTheGap) {
  RunSettings settings;
  settings.train.prune_games = true;
  show(with_zeros(100, 200));
  const auto data = make_worker_source(run, settings, settings.net.make_network(1));
  EXPECT_EQ(data->counts().games, kGames - 1);
  data->repair_and_prune();
  EXPECT_FALSE(fs::exists(run.damaged()));
  show(bytes);
  data->gather([](const DataCounts&) { return true; });
  EXPECT_EQ(data->counts().games, kGames);
}

TEST_F(Nfs, ZerosThatStayAreDamage) {
  show(with_zeros(100, 200));
  // The server's clock is ahead, so only the reader's own can tell.
  fs::last_write_time(shard, fs::file_time_type::clock::now() + std::chrono::hours(1));
  ShardReader watching = ShardReader::patient(run.games(), 0.01);
  read_new(watching);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  read_new(watching);
  EXPECT_EQ(watching.damaged(), 1);

  make_old();
  ShardReader late = ShardReader::patient(run.games());
  read_new(late);
  repair_shards(run, late);
  EXPECT_FALSE(fs::exists(shard));
  EXPECT_EQ(stored_games(), kGames - 1);
}

TEST_F(Nfs, ACachedSizeHidesNoGames) {
  show(to_frame(played[0]));
  nfs.freeze(shard);
  ShardReader reader = ShardReader::patient(run.games());
  read_new(reader);
  show(bytes);
  ASSERT_LT(fs::file_size(shard), bytes.size());
  EXPECT_EQ(read_new(reader), kGames - 1);
}

TEST_F(Nfs, PruningDeletesNoUnreadGames) {
  show(to_frame(played[0]));
  make_old();
  nfs.freeze(shard);
  ShardReader reader = ShardReader::patient(run.games());
  read_new(reader);
  show(bytes);
  make_old();
  prune_shards(run, reader, 2);
  EXPECT_EQ(stored_games(), kGames);

  ShardReader up_to_date = ShardReader::patient(run.games());
  read_new(up_to_date);
  prune_shards(run, up_to_date, 2);
  EXPECT_TRUE(fs::is_empty(run.games()));
}

TEST_F(Nfs, AWriterThatLearnsLateThatItsShardHasGoneLosesNoGames) {
  ShardWriter writer(run.games());
  writer.write(played[0]);
  writer.sync();
  const Path own = list_files(run.games(), kShardExtension).at(0);
  AppendFile(own).write("scratch");
  nfs.freeze(own);
  ShardReader reader = ShardReader::patient(run.games());
  read_new(reader);
  repair_shards(run, reader);
  ASSERT_TRUE(fs::exists(run.damaged()) && fs::exists(own));
  writer.write(played[1]);
  writer.write(played[2]);
  ASSERT_EQ(stored_games(), 1);
  writer.sync();
  EXPECT_EQ(stored_games(), 3);
}

TEST_F(Nfs, AWriterWithAStaleShardLosesNoGames) {
  for (const char* call : {"open", "write", "fsync"}) {
    ShardWriter writer(run.games());
    writer.write(played[0]);
    // The server has lost the file, with what was written to it.
    const Path own = list_files(run.games(), kShardExtension).at(0);
    nfs.freeze(own);
    fs::remove(own);
    nfs.fail(call, 2);
    writer.write(played[1]);
    writer.sync();
    EXPECT_EQ(nfs.failures_left(call), 0) << call;
    EXPECT_EQ(stored_games(), 2) << call;
    fs::remove_all(run.games());
  }
}

TEST_F(Nfs, AStaleFileIsOpenedAgain) {
  for (const char* call : {"open", "write", "fsync"}) {
    nfs.fail(call, 2);
    write_file(folder / "file", call);
    EXPECT_EQ(read_file(folder / "file", 10), call);
    nfs.fail(call, 2);
    GenerationMetrics metrics;
    metrics.totals.generation = static_cast<int>(read_metrics(run.metrics()).size());
    append_metrics(run.metrics(), metrics);
    EXPECT_EQ(nfs.failures_left(call), 0) << call;
  }
  EXPECT_EQ(read_metrics(run.metrics()).size(), 3);
  for (const char* call : {"open", "read"}) {
    nfs.fail(call, 2);
    EXPECT_EQ(read_file(folder / "file", 10), "fsync");
    nfs.fail(call, 2);
    EXPECT_EQ(read_part(folder / "file", 1, 3), "syn");
    EXPECT_EQ(nfs.failures_left(call), 0) << call;
  }
  nfs.fail("read", 1000);
  EXPECT_TRUE(fails_with("file: Stale file handle", [&] { read_file(folder / "file", 10); }));
}

TEST_F(Nfs, AShardThatStaysStaleWaitsForTheLearnersNextLook) {
  show(bytes);
  ShardReader reader = ShardReader::patient(run.games());
  nfs.fail("read", 1000);
  EXPECT_EQ(read_new(reader), 0);
  EXPECT_TRUE(fails_with("Stale file handle", [&] { stored_games(); }));
  nfs.fail("read", 0);
  EXPECT_EQ(read_new(reader), kGames);
}

TEST_F(Nfs, AShardThatGoesWhileTheFolderIsReadIsPassedOver) {
  show(bytes);
  const Path second = run.games() / "b.games";
  write_file(second, bytes);
  nfs.freeze(second);
  ShardReader reader(run.games());
  reader.read_new([&](const GameRecord&) { fs::remove(second); });
  EXPECT_EQ(reader.games(), kGames);
}

TEST_F(Nfs, UnfinishedGamesThatAnotherMachineHasDeletedAreLeftAlone) {
  const Path path = folder / "run-1.unfinished";
  write_file(path, "");
  nfs.fail("flock", 1);
  EXPECT_EQ(UnfinishedFile::take(path), nullptr);

  std::unique_ptr<UnfinishedFile> file = UnfinishedFile::take(path);
  ASSERT_NE(file, nullptr);
  nfs.fail("write", 1);
  file->note_stored(1);
  file->note_stored(2);
  nfs.fail("fsync", 1);
  file->sync();
  EXPECT_EQ(nfs.failures_left("write") + nfs.failures_left("fsync"), 0);
  file.reset();

  nfs.freeze(path);
  fs::remove(path);
  EXPECT_EQ(UnfinishedFile::take(path), nullptr);
}

TEST_F(Nfs, AWorkerGetsANewNetworkWhoseTimeIsCached) {
  Model network = NetOptions().make_network(1);
  write_totals({.run_id = "run", .generation = 1}, network);
  save_latest(run, network);
  nfs.freeze(run.latest());
  nfs.fail("read", 2);
  LatestNetwork latest(run, EngineOptions{.device = "cpu"}.resolved());
  write_totals({.run_id = "run", .generation = 2}, network);
  save_latest(run, network);
  latest.refresh();
  EXPECT_EQ(latest.current().name, "run-2");
}

}  // namespace
}  // namespace keima
