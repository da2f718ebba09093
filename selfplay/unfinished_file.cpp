#include "selfplay/unfinished_file.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstring>

#include "base/os/shared_files.h"
#include "selfplay/record_format.h"

namespace keima {
namespace {

constexpr std::string_view kUnfinishedExtension = ".unfinished";
constexpr std::string_view kEntryMagic = "KUNF";
constexpr char kEntryVersion = 1;
constexpr size_t kEntryHeadBytes = kEntryMagic.size() + 2 + sizeof(uint64_t);
constexpr int64_t kMaxUnfinishedBytes = int64_t{4} << 30;

enum class EntryState : char { playing, finished, stored };

std::string entry_head(EntryState state, uint64_t key) {
  std::string head = std::string(kEntryMagic) + kEntryVersion + static_cast<char>(state);
  return head.append(reinterpret_cast<const char*>(&key), sizeof key);
}

// Gives the entry's length, or 0 if the bytes end before it does.
size_t read_entry(std::string_view bytes, UnfinishedFile::Contents& contents) {
  if (bytes.size() < kEntryHeadBytes) return 0;
  if (!bytes.starts_with(kEntryMagic)) throw Error("no entry starts here");
  if (bytes[kEntryMagic.size()] != kEntryVersion)
    throw NewerFormatError("these unfinished games need a newer Keima");
  const auto state = static_cast<EntryState>(bytes[kEntryMagic.size() + 1]);
  uint64_t key = 0;
  std::memcpy(&key, bytes.data() + kEntryHeadBytes - sizeof key, sizeof key);
  if (state == EntryState::stored) {
    contents.playing.erase(key);
    contents.finished.erase(key);
    return kEntryHeadBytes;
  }
  bytes.remove_prefix(kEntryHeadBytes);
  const size_t length = frame_length(bytes);
  if (length == 0) return 0;
  GameRecord game = from_frame(bytes.substr(0, length));
  // Only a finished game has been given a time.
  if ((state == EntryState::finished) != (game.time != 0)) throw Error("its state makes no sense");
  contents.playing.erase(key);
  (state == EntryState::finished ? contents.finished : contents.playing)[key] = std::move(game);
  return kEntryHeadBytes + length;
}

std::vector<Path> files_starting_with(const Path& folder, const std::string& prefix) {
  std::vector<Path> paths;
  std::error_code absent;
  for (std::filesystem::directory_iterator entry(folder, absent); entry != end(entry);
       entry.increment(absent)) {
    if (entry->path().filename().string().starts_with(prefix)) paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

std::vector<Path> UnfinishedFile::list(const Path& folder, const std::string& prefix) {
  std::vector<Path> paths = files_starting_with(folder, prefix + "-");
  std::erase_if(paths, [](const Path& path) { return path.extension() != kUnfinishedExtension; });
  return paths;
}

UnfinishedFile::UnfinishedFile(const Path& path) : path_(path), lock_(lock_path()) {}

std::unique_ptr<UnfinishedFile> UnfinishedFile::take(const Path& path) {
  std::unique_ptr<UnfinishedFile> file;
  retry_if_stale(path, [&] { file = std::make_unique<UnfinishedFile>(path); });
  if (!file->lock_.try_lock()) return nullptr;
  // A name is never used twice, so the lock of a file that has gone guards nothing.
  if (!current_status(path)) {
    file->remove();
    return nullptr;
  }
  // Its last holder may have been killed while it wrote.
  for (const Path& temporary :
       files_starting_with(path.parent_path(), "." + path.filename().string())) {
    std::filesystem::remove(temporary);
  }
  return file;
}

std::unique_ptr<UnfinishedFile> UnfinishedFile::make(const Path& folder,
                                                     const std::string& prefix) {
  make_folder(folder);
  const Path path =
      folder / fmt::format("{}-{:016x}{}", prefix, fresh_seed(), kUnfinishedExtension);
  std::unique_ptr<UnfinishedFile> file;
  retry_if_stale(path, [&] { file = std::make_unique<UnfinishedFile>(path); });
  file->lock_.try_lock();
  return file;
}

UnfinishedFile::Contents UnfinishedFile::read() const {
  const std::string bytes = read_file(path_, kMaxUnfinishedBytes);
  Contents contents;
  for (size_t at = 0; at < bytes.size();) {
    try {
      const size_t length = read_entry(std::string_view(bytes).substr(at), contents);
      if (length == 0) break;
      at += length;
    } catch (const NewerFormatError& error) {
      throw Error("{}: {}", path_.string(), error.what());
    } catch (const Error& error) {
      spdlog::warn("{} is damaged at byte {}: {}", path_.string(), at, error.what());
      at = bytes.find(kEntryMagic, at + 1);
    }
  }
  return contents;
}

void UnfinishedFile::replace(const GamesByKey& games, const std::function<void()>& before_writing) {
  std::string bytes;
  keys_.clear();
  for (const auto& [key, game] : games) {
    bytes += entry_head(EntryState::playing, key) + to_frame(game);
    keys_.insert(key);
  }
  notes_.reset();
  before_writing();
  make_folder(path_.parent_path());
  write_file(path_, bytes);
}

void UnfinishedFile::note_finished(uint64_t key, const GameRecord& game) {
  append(entry_head(EntryState::finished, key) + to_frame(game));
}

void UnfinishedFile::note_stored(uint64_t key) { append(entry_head(EntryState::stored, key)); }

void UnfinishedFile::append(std::string_view bytes) {
  // A user may delete the file, and a rollback moves it.
  std::error_code gone;
  if (!notes_ && !std::filesystem::exists(path_, gone)) return;
  try {
    if (!notes_) notes_.emplace(path_);
    notes_->write(bytes);
  } catch (const StaleFileError&) {
    // It was deleted on another machine, so no game in it can be played again.
    notes_.reset();
  }
}

void UnfinishedFile::sync() {
  try {
    if (notes_) notes_->sync();
  } catch (const StaleFileError& error) {
    spdlog::debug("{}", error.what());
  }
  notes_.reset();
}

void UnfinishedFile::remove() {
  std::filesystem::remove(path_);
  std::filesystem::remove(lock_path());
}

}  // namespace keima
