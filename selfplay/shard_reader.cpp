#include "selfplay/shard_reader.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "selfplay/record_format.h"

namespace keima {
namespace {

namespace fs = std::filesystem;

// Longer than any frame.
constexpr int64_t kMaxPieceBytes = 128 << 20;

struct Frame {
  size_t length = 0;
  std::optional<GameRecord> game;
  std::string fault;  // With neither this nor a game, the bytes end before the frame does.
};

Frame read_frame(std::string_view bytes, const Path& path) {
  try {
    const size_t length = frame_length(bytes);
    if (length == 0) return {};
    return {length, from_frame(bytes.substr(0, length)), ""};
  } catch (const NewerFormatError& error) {
    throw Error("{}: {}", path.string(), error.what());
  } catch (const Error& error) {
    return {0, std::nullopt, error.what()};
  }
}

size_t next_sound_frame(std::string_view bytes, const Path& path) {
  size_t at = 0;
  do {
    at = bytes.find(kFrameMagic, at + 1);
  } while (at != std::string_view::npos && !read_frame(bytes.substr(at), path).game);
  return at;
}

// Up to `count` of those just before the shard's byte `end`, the last first. None if it has gone.
std::vector<GameRecord> games_before(const Path& shard, int64_t end, int count) {
  constexpr int64_t kPieceBytes = 1 << 19;
  const int64_t start = std::max<int64_t>(0, end - kPieceBytes);
  std::string piece;
  try {
    piece = read_part(shard, start, end - start);
  } catch (const AbsentFileError&) {
    return {};
  }
  const std::string_view bytes = piece;
  std::vector<GameRecord> games;
  for (size_t at = bytes.size(); std::ssize(games) < count && at > 0 &&
                                 (at = bytes.rfind(kFrameMagic, at - 1)) < bytes.size();) {
    if (Frame frame = read_frame(bytes.substr(at), shard); frame.game)
      games.push_back(std::move(*frame.game));
  }
  return games;
}

// Whether these unreadable bytes hold zeros that look like data still on its way. Those end where a
// page or a write does, or else are more than a frame ever has in a row.
bool looks_unwritten(std::string_view bytes, int64_t offset) {
  constexpr size_t kPageBytes = 4096;
  constexpr size_t kLongRun = 16;
  for (size_t end = kPageBytes - offset % kPageBytes; end < bytes.size(); end += kPageBytes) {
    if (bytes[end - 1] == '\0') return true;
  }
  return bytes.ends_with('\0') || bytes.find(std::string(kLongRun, '\0')) != std::string_view::npos;
}

// A run has many old shards, so the cached size will do to tell that one of those is unchanged.
bool may_have_changed(const Path& path, const std::optional<FileStatus>& known) {
  std::error_code gone;
  return !known || known->age_seconds() < kSettlingSeconds ||
         std::cmp_not_equal(fs::file_size(path, gone), known->size);
}

}  // namespace

ShardReader ShardReader::patient(Path root, double seconds) {
  ShardReader reader(std::move(root));
  reader.patience_seconds_ = seconds;
  return reader;
}

void ShardReader::read_new(const Visit& visit) {
  std::vector<Path> paths;
  try {
    paths = list_files(root_, kShardExtension);
  } catch (const StaleFileError&) {
    if (patience_seconds_ > 0) return;
    throw;
  }
  std::map<Path, Shard> known = std::exchange(shards_, {});
  for (const Path& path : paths) {
    Shard& shard = shards_[path] = known[path];
    try {
      if (may_have_changed(path, shard.status)) shard.status = current_status(path);
      if (shard.status && shard.status->size > shard.bytes) read_shard(path, shard, visit);
    } catch (const AbsentFileError&) {
      // A learner may prune a shard, or set it aside, at any time.
      shard.status.reset();
    } catch (const StaleFileError&) {
      if (patience_seconds_ == 0) throw;
    }
  }
}

void ShardReader::read_shard(const Path& path, Shard& shard, const Visit& visit) {
  for (int64_t wanted = piece_bytes_, start = shard.bytes;;) {
    const std::string piece = read_part(path, start, wanted);
    const bool is_last = std::ssize(piece) < wanted;
    const int64_t end =
        read_piece(piece, start, is_last || wanted >= kMaxPieceBytes, path, shard, visit);
    if (is_last || (end == start && wanted >= kMaxPieceBytes)) return;
    wanted = end == start ? 2 * wanted : piece_bytes_;
    start = end;
  }
}

int64_t ShardReader::read_piece(std::string_view bytes, int64_t offset, bool is_last,
                                const Path& path, Shard& shard, const Visit& visit) {
  while (!bytes.empty()) {
    Frame frame = read_frame(bytes, path);
    // Whatever lies beyond a gap is read again, and judged then.
    bool is_final = offset == shard.bytes;
    if (!frame.game) {
      const size_t next = next_sound_frame(bytes, path);
      if (next == std::string_view::npos && (frame.fault.empty() || !is_last)) break;
      frame.length = std::min(next, bytes.size());
      if (is_final && looks_unwritten(bytes.substr(0, frame.length), offset))
        is_final = !waits_for_gap(shard);
      if (is_final) {
        spdlog::warn("{} is damaged at byte {}: {}", path.string(), offset,
                     frame.fault.empty() ? "the frame's length is wrong" : frame.fault);
        ++damaged_;
        shard.is_damaged = true;
      }
    } else {
      shard.newest_time = std::max(shard.newest_time, frame.game->time);
      if (seen_.insert(frame.game->id).second) {
        visit(*frame.game);
      } else if (offset >= shard.furthest_byte) {
        ++duplicates_;
      }
    }
    bytes.remove_prefix(frame.length);
    offset += static_cast<int64_t>(frame.length);
    shard.furthest_byte = std::max(shard.furthest_byte, offset);
    if (is_final) {
      shard.bytes = offset;
      shard.gap_age.reset();
    }
  }
  return offset;
}

bool ShardReader::waits_for_gap(Shard& shard) const {
  if (!shard.gap_age) shard.gap_age.emplace();
  const double file_age = shard.status ? shard.status->age_seconds() : 0;
  return std::max(shard.gap_age->seconds(), file_age) < patience_seconds_;
}

std::string sound_frames(const Path& shard) {
  const std::string contents = read_file(shard, std::numeric_limits<int64_t>::max());
  std::string sound;
  for (std::string_view rest = contents; !rest.empty();) {
    const Frame frame = read_frame(rest, shard);
    if (frame.game) sound += rest.substr(0, frame.length);
    rest.remove_prefix(frame.game ? frame.length
                                  : std::min(next_sound_frame(rest, shard), rest.size()));
  }
  return sound;
}

std::vector<GameRecord> sample_games(const Path& root, int count) {
  std::map<Path, int64_t> sizes;
  int64_t total = 0;
  for (const Path& shard : list_files(root, kShardExtension)) {
    std::error_code gone;
    const auto size = static_cast<int64_t>(fs::file_size(shard, gone));
    if (!gone) total += sizes[shard] = size;
  }

  std::vector<GameRecord> games;
  int64_t shard_start = 0;
  int next = 1;
  for (const auto& [shard, size] : sizes) {
    const int64_t shard_end = shard_start + size;
    for (; next <= count && total * next / count <= shard_end; ++next) {
      for (GameRecord& game : games_before(shard, total * next / count - shard_start, 1)) {
        if (games.empty() || games.back().id != game.id) games.push_back(std::move(game));
      }
    }
    shard_start = shard_end;
  }
  return games;
}

std::vector<GameRecord> newest_games(const Path& root, int count) {
  std::vector<std::pair<fs::file_time_type, Path>> shards;
  std::error_code gone;
  for (const Path& shard : list_files(root, kShardExtension))
    shards.emplace_back(fs::last_write_time(shard, gone), shard);
  std::ranges::sort(shards, std::greater());
  shards.resize(std::min<size_t>(shards.size(), count));

  std::vector<GameRecord> games;
  for (const auto& [time, shard] : shards) {
    const auto size = static_cast<int64_t>(fs::file_size(shard, gone));
    if (!gone) std::ranges::move(games_before(shard, size, count), std::back_inserter(games));
  }
  std::ranges::stable_sort(games, std::greater(), &GameRecord::time);
  games.resize(std::min<size_t>(games.size(), count));
  return games;
}

}  // namespace keima
