#pragma once

#include "selfplay/shard_writer.h"
#include "selfplay/unfinished_file.h"
#include "selfplay/worker.h"

namespace keima {

struct GameFolders {
  Path shards;
  Path unfinished;
  std::string prefix;  // Workers with one prefix take up each other's unfinished games.
  std::function<void()> before_writing = [] {};  // Throws if the folders are no longer ours.
};

// A Worker that loses no work. Finished games go to a shard, and unfinished ones are saved from
// time to time. It takes up those that a stopped or killed worker left.
class RecordingWorker {
 public:
  // `on_stored` hears of each game that has gone to a shard. Nothing is written before `run`.
  RecordingWorker(GameFolders folders, const SelfplaySettings& settings, int threads, uint64_t seed,
                  NetworkSource source, GameSink on_stored,
                  int64_t max_games = std::numeric_limits<int64_t>::max());

  // Plays until its games have ended, or until `should_pause`.
  void run(const std::function<bool()>& should_pause);
  // Saves the unfinished games, and gives their number. Not while it runs.
  int64_t save();

  void set_batch_size(int games) { worker_.set_batch_size(games); }
  SelfplayCounts counts() const { return worker_.counts(); }

 private:
  void take_up(int64_t wanted);
  void store(uint64_t key, GameRecord game);
  void sync();

  GameFolders folders_;
  double save_seconds_;
  int64_t seats_;
  GameSink on_stored_;
  std::mutex mutex_;  // For the files, while it runs.
  ShardWriter writer_;
  // A game stays in the file that it came from, so no kill can leave it in two. New games go to the
  // first.
  std::vector<std::unique_ptr<UnfinishedFile>> files_;
  std::optional<Stopwatch> since_save_;  // Empty until it first runs.
  Stopwatch since_sync_;
  std::optional<bool> has_locks_;
  Worker worker_;
};

}  // namespace keima
