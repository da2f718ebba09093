#pragma once

#include <mutex>
#include <optional>

#include "base/os/files.h"
#include "base/stopwatch.h"
#include "selfplay/game_record.h"

namespace keima {

// Appends games to shards of its own, so any number of writers can share a folder. If its shard is
// moved or deleted, it starts another. On NFS it may learn of that late, so it then writes the
// games since its last sync again, and readers know the copies by their ids. Any thread may call
// it.
class ShardWriter {
 public:
  static constexpr double kSyncSeconds = 3;

  explicit ShardWriter(Path folder, int64_t shard_bytes = 64 << 20);

  // What `write` gives a game that has no time yet.
  static int64_t time_now();

  // The game is with the operating system on return.
  void write(GameRecord game);
  void sync();
  // Syncs games that have waited a few seconds. Cheap to call often.
  void sync_when_due();

 private:
  void append(std::string_view frames);
  void sync_locked();

  Path folder_;
  int64_t shard_bytes_;
  std::mutex mutex_;
  Path path_;
  std::optional<AppendFile> shard_;
  int64_t written_ = 0;
  std::string unsynced_frames_;
  std::optional<Stopwatch> unsynced_;  // Since the oldest game that is not synced.
};

}  // namespace keima
