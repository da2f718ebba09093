#include "selfplay/shard_writer.h"

#include <fmt/chrono.h>

#include "base/random.h"
#include "selfplay/record_format.h"

namespace keima {
namespace {

constexpr double kSyncSeconds = 3;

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

void ShardWriter::write(GameRecord game) {
  if (game.time == 0) game.time = now().time_since_epoch().count();
  if (!shard_ || written_ >= shard_bytes_) {
    sync();
    shard_.emplace(folder_ / new_shard_name());
    written_ = 0;
  }
  const std::string frame = to_frame(game);
  shard_->write(frame);
  written_ += std::ssize(frame);
  if (since_sync_.seconds() >= kSyncSeconds) sync();
}

void ShardWriter::sync() {
  if (shard_) shard_->sync();
  since_sync_ = {};
}

}  // namespace keima
