#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/os/files.h"
#include "selfplay/worker.h"

namespace keima {

// Saved games in progress, followed by notes of those that have finished since. It belongs to the
// process that holds its lock, so a file that nobody holds is free to be taken up.
// docs/formats.md gives the layout.
class UnfinishedFile {
 public:
  struct Contents {
    GamesByKey playing;
    GamesByKey finished;  // But perhaps not yet in a shard.
  };

  // Those in the folder that were made with this prefix, held or not.
  static std::vector<Path> list(const Path& folder, const std::string& prefix);
  // Null if another holds it, or it has gone.
  static std::unique_ptr<UnfinishedFile> take(const Path& path);
  static std::unique_ptr<UnfinishedFile> make(const Path& folder, const std::string& prefix);

  // Use `take` or `make`.
  explicit UnfinishedFile(const Path& path);

  // False where the file system has no locks.
  bool keeps_others_out() const { return !FileLock(lock_path()).try_lock(); }
  bool has(uint64_t key) const { return keys_.contains(key); }
  // Damage gives a warning, and the games around it are read.
  Contents read() const;
  void replace(const GamesByKey& games, const std::function<void()>& before_writing);
  // Called before and after the game goes to a shard, so that a kill neither loses it nor has it
  // played to a second ending.
  void note_finished(uint64_t key, const GameRecord& game);
  void note_stored(uint64_t key);
  void sync();
  void remove();

 private:
  Path lock_path() const { return Path(path_).concat(".lock"); }
  void append(std::string_view bytes);

  Path path_;
  FileLock lock_;
  std::set<uint64_t> keys_;
  std::optional<AppendFile> notes_;  // Open while some are not synced.
};

}  // namespace keima
