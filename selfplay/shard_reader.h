#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_set>

#include "base/os/shared_files.h"
#include "base/stopwatch.h"
#include "selfplay/game_record.h"

namespace keima {

// Follows the shards under a folder, or one shard, while workers append to them.
class ShardReader {
 public:
  using Visit = std::function<void(const GameRecord&)>;

  // What has been read of one.
  struct Shard {
    int64_t bytes = 0;  // They end at the first gap that may yet fill.
    int64_t furthest_byte = 0;
    int64_t newest_time = 0;
    bool is_damaged = false;
    std::optional<FileStatus> status;
    std::optional<Stopwatch> gap_age;
  };

  // It holds about `piece_bytes` of a shard at a time.
  explicit ShardReader(Path root, int64_t piece_bytes = 1 << 20)
      : root_(std::move(root)), piece_bytes_(piece_bytes) {}

  // On NFS, what another machine is appending can read as zeros for a while. This reader reads on
  // past such a gap, and tries it again at each call. The gap is damage only once it, or the
  // shard's last change, is `seconds` old. A stale shard or folder also waits for the next call.
  static ShardReader patient(Path root, double seconds = kSettlingSeconds);

  // Visits each game that is new since the last call, once however often it is stored. Damage gives
  // a warning, and the games after it are read. A last frame that is cut short is no damage.
  void read_new(const Visit& visit);

  int64_t games() const { return std::ssize(seen_); }
  bool has_seen(uint64_t id) const { return seen_.contains(id); }
  int64_t duplicates() const { return duplicates_; }
  int64_t damaged() const { return damaged_; }
  // Those that were there at the last call.
  const std::map<Path, Shard>& shards() const { return shards_; }

 private:
  void read_shard(const Path& path, Shard& shard, const Visit& visit);
  // Takes the bytes from `offset` on, and gives the offset that it has reached.
  int64_t read_piece(std::string_view bytes, int64_t offset, bool is_last, const Path& path,
                     Shard& shard, const Visit& visit);
  bool waits_for_gap(Shard& shard) const;

  Path root_;
  int64_t piece_bytes_;
  double patience_seconds_ = 0;
  std::map<Path, Shard> shards_;
  std::unordered_set<uint64_t> seen_;
  int64_t duplicates_ = 0;
  int64_t damaged_ = 0;
};

// A shard's readable games, as a shard.
std::string sound_frames(const Path& shard);

// Up to `count` games, spread evenly through the shards and ending with the last. It reads little.
std::vector<GameRecord> sample_games(const Path& root, int count);
// Up to `count` of the games that were stored last, the newest first.
std::vector<GameRecord> newest_games(const Path& root, int count);

}  // namespace keima
