#include "train/run/repair.h"

#include <spdlog/spdlog.h>

#include "selfplay/record_format.h"

namespace keima {
namespace {

namespace fs = std::filesystem;

Path move_to_damaged(const RunFolder& run, const Path& file) {
  make_folder(run.damaged());
  Path aside;
  for (int copy = 1; aside.empty() || fs::exists(aside); ++copy) {
    aside = run.damaged() / fmt::format("{}.{}.damaged", file.filename().string(), copy);
  }
  move_file(file, aside);
  return aside;
}

bool is_milestone(int generation) {
  while (generation >= 10 && generation % 10 == 0) generation /= 10;
  return generation < 10;
}

}  // namespace

void set_aside(const RunFolder& run, const Path& file) {
  spdlog::warn("moved {} to {}", file.string(), move_to_damaged(run, file).string());
}

void move_file(const Path& from, const Path& to) {
  std::error_code other_file_system;
  fs::rename(from, to, other_file_system);
  if (!other_file_system) return;
  fs::copy(from, to, fs::copy_options::recursive);
  fs::remove_all(from);
}

bool is_own_shard(const RunFolder& run, const Path& shard) {
  const Path folder = fs::weakly_canonical(shard.parent_path());
  return !folder.lexically_relative(fs::weakly_canonical(run.games())).string().starts_with("..");
}

Path name_for_kept_games(Path shard) {
  do {
    shard.replace_filename(fmt::format("{}-kept{}", shard.stem().string(), kShardExtension));
  } while (fs::exists(shard));
  return shard;
}

void repair_shards(const RunFolder& run, const ShardReader& reader) {
  for (const auto& [path, shard] : reader.shards()) {
    if (!shard.is_damaged || !current_status(path) || !is_own_shard(run, path)) continue;
    const Path kept = name_for_kept_games(path);
    // The games are safe before the shard moves, and again after, as its worker may have added
    // some.
    write_file(kept, sound_frames(path));
    const Path aside = move_to_damaged(run, path);
    write_file(kept, sound_frames(aside));
    spdlog::warn("moved {} to {}, and kept its readable games", path.string(), aside.string());
  }
}

void prune_shards(const RunFolder& run, const ShardReader& reader, int64_t time) {
  for (const auto& [path, shard] : reader.shards()) {
    if (shard.bytes == 0 || shard.is_damaged || shard.newest_time >= time ||
        !is_own_shard(run, path))
      continue;
    const std::optional<FileStatus> status = current_status(path);
    if (!status || !shard.status || status->size != shard.status->size) continue;
    // Unread bytes are a worker's new games, or else a frame that was cut short long ago.
    if (status->size > shard.bytes && status->age_seconds() < kSettlingSeconds) continue;
    // Its worker adds nothing once it has another name. If it just did, the shard stays.
    const Path moved = name_for_kept_games(path);
    move_file(path, moved);
    const std::optional<FileStatus> last = current_status(moved);
    if (!last || last->size != status->size) continue;
    spdlog::debug("pruned {}", path.string());
    fs::remove(moved);
  }
}

void prune_networks(const RunFolder& run, double newest) {
  const std::vector<int> generations = run.generations();
  for (const int generation : generations) {
    if (generations.back() - generation >= newest && !is_milestone(generation))
      fs::remove(run.network(generation));
  }
}

}  // namespace keima
