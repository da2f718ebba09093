#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// Calls to the operating system for files. Each failure is an Error that names the file.
namespace keima {

using Path = std::filesystem::path;

// Refuses a file with more than `max_bytes`.
std::string read_file(const Path& path, int64_t max_bytes);
// Gives fewer than `count` bytes where the file ends sooner.
std::string read_part(const Path& path, int64_t offset, int64_t count);

// A file that is not synced survives the process, but may be empty after a power cut.
enum class Sync : uint8_t { now, later };

// Writes under a temporary name, syncs and renames, so a reader sees the old file or the new. A
// link still leads to the file, and the file keeps its permissions.
void write_file(const Path& path, std::string_view contents, Sync sync = Sync::now);
// Deletes what write_file left in a folder when its process was killed. Nothing else may be
// writing there.
void remove_temporary_files(const Path& folder);
void make_folder(const Path& path);
// The files under a folder that have this extension in any case, by name, with links followed. A
// file gives itself.
std::vector<Path> list_files(const Path& root, std::string_view extension);

class File {
 public:
  File(const Path& path, int flags);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  void write(std::string_view bytes) const;
  void sync() const;

 private:
  Path path_;
  int descriptor_;
};

// Makes the file if it is absent, and writes at its end.
class AppendFile : public File {
 public:
  explicit AppendFile(const Path& path);
};

// Held until it is destroyed or the process dies.
class FileLock {
 public:
  explicit FileLock(const Path& path) : file_(path) {}

  // False if another holds it.
  bool try_lock() const;

 private:
  AppendFile file_;
};

}  // namespace keima
