#pragma once

#include <optional>

#include "base/files.h"
#include "base/stopwatch.h"
#include "selfplay/game_record.h"

namespace keima {

// Appends games to shards of its own, so any number of writers can share a folder.
class ShardWriter {
 public:
  explicit ShardWriter(Path folder, int64_t shard_bytes = 64 << 20);

  // The game is with the operating system on return, and is synced with those a few seconds later.
  void write(GameRecord game);
  void sync();

 private:
  Path folder_;
  int64_t shard_bytes_;
  int64_t written_ = 0;
  std::optional<AppendFile> shard_;
  Stopwatch since_sync_;
};

}  // namespace keima
