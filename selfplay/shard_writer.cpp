#include "selfplay/shard_writer.h"

#include <fmt/chrono.h>

#include <utility>

#include "base/os/shared_files.h"
#include "base/os/write_guard.h"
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
  if (written_ >= shard_bytes_) {
    sync_locked();
    shard_.reset();
  }
  std::error_code gone;
  if (!std::filesystem::exists(path_, gone)) shard_.reset();
  if (!unsynced_) unsynced_.emplace();
  unsynced_frames_ += frame;
  retry_if_stale(path_, [&] { append(frame); });
}

// A new shard gets all the unsynced frames, which must end with these.
void ShardWriter::append(std::string_view frames) {
  if (!shard_) {
    path_ = folder_ / new_shard_name();
    WriteGuard::ask_all(path_);
    shard_.emplace(path_);
    written_ = 0;
    frames = unsynced_frames_;
  }
  // If the disk fills, no later game may follow the half that was written.
  const int64_t before = std::exchange(written_, shard_bytes_);
  try {
    shard_->write(frames);
  } catch (const StaleFileError&) {
    shard_.reset();
    throw;
  }
  written_ = before + std::ssize(frames);
}

void ShardWriter::sync() {
  const std::scoped_lock lock(mutex_);
  sync_locked();
}

void ShardWriter::sync_when_due() {
  const std::scoped_lock lock(mutex_);
  if (unsynced_ && unsynced_->seconds() >= kSyncSeconds) sync_locked();
}

// A learner reads a shard once more after it has moved it. So games are safe if their shard is
// still in its place when the server has them.
void ShardWriter::sync_locked() {
  if (!unsynced_) return;
  retry_if_stale(path_, [&] {
    if (!shard_) append({});
    try {
      shard_->sync();
      if (!current_status(path_)) throw StaleFileError("{} was moved away", path_.string());
    } catch (const StaleFileError&) {
      shard_.reset();
      throw;
    }
  });
  unsynced_frames_.clear();
  unsynced_.reset();
}

}  // namespace keima
