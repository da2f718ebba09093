#include "selfplay/recording_worker.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/text.h"

namespace keima {

RecordingWorker::RecordingWorker(GameFolders folders, const SelfplaySettings& settings, int threads,
                                 uint64_t seed, NetworkSource source, GameSink on_stored,
                                 int64_t max_games)
    : folders_(std::move(folders)),
      save_seconds_(settings.selfplay.save_seconds),
      seats_(std::min<int64_t>(2 * threads * settings.games_per_batch(), max_games)),
      on_stored_(std::move(on_stored)),
      writer_(folders_.shards),
      worker_(
          settings, threads, seed, std::move(source),
          [this](uint64_t key, const GameRecord& game) { store(key, game); }, max_games) {}

void RecordingWorker::run(const std::function<bool()>& should_pause) {
  // A file lacks the games that had just begun, and must still be one worker's share.
  if (!since_save_) take_up((seats_ + 1) / 2);
  if (!since_save_) since_save_.emplace();
  for (bool is_paused = false; !is_paused;) {
    const bool has_ended = worker_.run([&] {
      if (since_sync_.seconds() >= ShardWriter::kSyncSeconds) sync();
      is_paused = should_pause();
      return is_paused || since_save_->seconds() >= save_seconds_;
    });
    if (has_ended) break;
    if (since_save_->seconds() < save_seconds_) continue;
    save();
    // Without locks, a live worker's games look like a dead one's.
    if (!has_locks_ && !files_.empty()) has_locks_ = files_.front()->keeps_others_out();
    if (has_locks_.value_or(false)) take_up(1);
  }
  sync();
}

int64_t RecordingWorker::save() {
  // The finished games must be safe before the files forget them.
  sync();
  GamesByKey games = worker_.unfinished();
  folders_.before_writing();
  const int64_t count = std::ssize(games);
  if (files_.empty() && count > 0)
    files_.push_back(UnfinishedFile::make(folders_.unfinished, folders_.prefix));
  for (auto index = std::ssize(files_) - 1; index >= 0; --index) {
    UnfinishedFile& file = *files_[index];
    GamesByKey own;
    for (auto game = games.begin(); game != games.end();) {
      const auto current = game++;
      if (index == 0 || file.has(current->first)) own.insert(games.extract(current));
    }
    if (own.empty()) {
      file.remove();
      files_.erase(files_.begin() + index);
    } else {
      file.replace(own, folders_.before_writing);
    }
  }
  if (since_save_) since_save_.emplace();
  return count;
}

// Takes free files until this many games wait for their turn.
void RecordingWorker::take_up(int64_t wanted) {
  for (const Path& path : UnfinishedFile::list(folders_.unfinished, folders_.prefix)) {
    if (worker_.waiting() >= wanted) return;
    folders_.before_writing();
    std::unique_ptr<UnfinishedFile> file = UnfinishedFile::take(path);
    if (!file) continue;
    const auto [playing, finished] = file->read();
    folders_.before_writing();
    // If one did reach a shard, readers know the copy by its id.
    for (const auto& [key, game] : finished) writer_.write(game);
    writer_.sync();
    file->replace(playing, folders_.before_writing);
    files_.push_back(std::move(file));
    worker_.resume(playing);
    if (!playing.empty())
      spdlog::info("Going on with {}", counted(std::ssize(playing), "unfinished game"));
  }
}

void RecordingWorker::store(uint64_t key, GameRecord game) {
  const std::scoped_lock lock(mutex_);
  folders_.before_writing();
  game.time = ShardWriter::time_now();
  const auto file = std::ranges::find_if(files_, [&](const auto& any) { return any->has(key); });
  if (file != files_.end()) (*file)->note_finished(key, game);
  writer_.write(game);
  if (file != files_.end()) (*file)->note_stored(key);
  on_stored_(game);
}

// The notes go first, since a shard's game without its note would be played again.
void RecordingWorker::sync() {
  const std::scoped_lock lock(mutex_);
  for (const auto& file : files_) file->sync();
  writer_.sync();
  since_sync_ = {};
}

}  // namespace keima
