#include "selfplay/shard_reader.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>

#include "selfplay/record_format.h"

namespace keima {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMaxShardBytes = 1 << 30;

std::vector<Path> list_shards(const Path& root) {
  if (!fs::exists(root)) throw Error("cannot read {}: No such file or directory", root.string());
  if (!fs::is_directory(root)) return {root};
  std::vector<Path> shards;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    // Copies made on macOS come with a hidden "._" twin of each file.
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == kShardExtension && !hidden && entry.is_regular_file()) {
      shards.push_back(entry.path());
    }
  }
  std::ranges::sort(shards, {}, [](const Path& path) { return path.filename(); });
  return shards;
}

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

}  // namespace

void ShardReader::read_new(const Visit& visit) {
  for (const Path& path : list_shards(root_)) {
    if (fs::file_size(path) > read_up_to_[path]) read_shard(path, visit);
  }
}

void ShardReader::read_shard(const Path& path, const Visit& visit) {
  int64_t& offset = read_up_to_[path];
  const std::string contents = read_file(path, kMaxShardBytes, offset);
  for (std::string_view rest = contents; !rest.empty();) {
    Frame frame = read_frame(rest, path);
    if (!frame.game) {
      const size_t next = next_sound_frame(rest, path);
      if (frame.fault.empty() && next == std::string_view::npos) return;
      spdlog::warn("{} is damaged at byte {}: {}", path.string(), offset,
                   frame.fault.empty() ? "the frame's length is wrong" : frame.fault);
      ++damaged_;
      frame.length = std::min(next, rest.size());
    } else if (seen_.insert(frame.game->id).second) {
      visit(*frame.game);
    } else {
      ++duplicates_;
    }
    rest.remove_prefix(frame.length);
    offset += static_cast<int64_t>(frame.length);
  }
}

}  // namespace keima
