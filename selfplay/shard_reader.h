#pragma once

#include <functional>
#include <map>
#include <unordered_set>

#include "base/files.h"
#include "selfplay/game_record.h"

namespace keima {

// Follows the shards under a folder, or one shard, while workers append to them.
class ShardReader {
 public:
  using Visit = std::function<void(const GameRecord&)>;

  explicit ShardReader(Path root) : root_(std::move(root)) {}

  // Visits each game that is new since the last call, once however often it is stored. Damage gives
  // a warning, and the games after it are read. A last frame that is cut short is no damage.
  void read_new(const Visit& visit);

  int64_t games() const { return std::ssize(seen_); }
  int64_t duplicates() const { return duplicates_; }
  int64_t damaged() const { return damaged_; }

 private:
  void read_shard(const Path& path, const Visit& visit);

  Path root_;
  std::map<Path, int64_t> read_up_to_;
  std::unordered_set<uint64_t> seen_;
  int64_t duplicates_ = 0;
  int64_t damaged_ = 0;
};

// Up to `count` games, spread evenly through the shards and ending with the last. It reads little.
std::vector<GameRecord> sample_games(const Path& root, int count);

}  // namespace keima
