#include "selfplay/shard_writer.h"

#include <fmt/chrono.h>

#include <utility>

#include "base/random.h"
#include "selfplay/record_format.h"

namespace keima {
namespace {

std::chrono::sys_time<std::chrono::milliseconds> now() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

std::string new_shard_name() {
  return fmt::format("{:%Y%m%d-%H%M%S}-{:012x}{}", now(), fresh_seed() >> 16, kShardExtension);
}

}  // namespace

ShardWriter::ShardWriter(Path folder, int64_t shard_bytes)
    : folder_(std::move(folder)), shard_bytes_(shard_bytes) {
  make_folder(folder_);
}

int64_t ShardWriter::time_now() { return now().time_since_epoch().count(); }

void ShardWriter::write(GameRecord game) {
  if (game.time == 0) game.time = time_now();
  const std::string frame = to_frame(game);
  const std::scoped_lock lock(mutex_);
  if (!shard_ || written_ >= shard_bytes_ || !std::filesystem::exists(path_)) {
    sync_locked();
    shard_.emplace(path_ = folder_ / new_shard_name());
    written_ = 0;
  }
  if (!unsynced_) unsynced_.emplace();
  // If the disk fills, no later game may follow the half that was written.
  const int64_t before = std::exchange(written_, shard_bytes_);
  shard_->write(frame);
  written_ = before + std::ssize(frame);
}

void ShardWriter::sync() {
  const std::scoped_lock lock(mutex_);
  sync_locked();
}

void ShardWriter::sync_when_due() {
  const std::scoped_lock lock(mutex_);
  if (unsynced_ && unsynced_->seconds() >= kSyncSeconds) sync_locked();
}

void ShardWriter::sync_locked() {
  if (shard_ && unsynced_) shard_->sync();
  unsynced_.reset();
}

}  // namespace keima
