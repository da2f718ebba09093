#include "base/os/files.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "base/os/file_search.h"
#include "base/os/shared_files.h"
#include "base/os/write_guard.h"
#include "base/text.h"

namespace keima {
namespace {

[[noreturn]] void fail(const char* action, const Path& path) {
  throw_file_error(errno, action, path);
}

// No user would end a name in this way.
constexpr std::string_view kTemporaryEnding = ".keima.tmp";
// A name may have 255 bytes, and a temporary one adds to it.
constexpr size_t kMaxTemporaryStem = 200;

// The file at the end of any chain of links, whether or not it exists.
Path link_target(const Path& path) {
  constexpr int kMaxLinks = 40;
  Path target = path;
  std::error_code absent;
  for (int links = 0; std::filesystem::is_symlink(target, absent); ++links) {
    if (links == kMaxLinks) throw Error("cannot write {}: its links form a loop", path.string());
    target = target.parent_path() / std::filesystem::read_symlink(target);
  }
  return target;
}

std::string read_file_once(const Path& path, int64_t max_bytes) {
  const File file(path, O_RDONLY);
  const auto check_size = [&](int64_t size) {
    if (size > max_bytes) {
      throw Error("{} is larger than the limit of {} MB", path.string(), max_bytes >> 20);
    }
  };
  struct stat status{};
  if (fstat(file.descriptor(), &status) != 0) fail("read", path);
  check_size(status.st_size);

  std::string contents;
  contents.reserve(status.st_size);
  std::array<char, 1 << 16> buffer;
  while (const ssize_t count = read(file.descriptor(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) fail("read", path);
    if (count > 0) contents.append(buffer.data(), count);
    check_size(std::ssize(contents));
  }
  return contents;
}

std::string read_part_once(const Path& path, int64_t offset, int64_t count) {
  const File file(path, O_RDONLY);
  std::string part(count, '\0');
  int64_t done = 0;
  while (const ssize_t got = pread(file.descriptor(), &part[done], count - done, offset + done)) {
    if (got < 0 && errno != EINTR) fail("read", path);
    if (got > 0) done += got;
  }
  part.resize(done);
  return part;
}

void write_file_once(const Path& path, std::string_view contents, Sync sync) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  // Renaming would replace a device such as /dev/null.
  if (exists && !S_ISREG(old.st_mode))
    throw Error("cannot write {}: it is not a regular file", path.string());
  const Path target = link_target(path);
  const Path folder = target.has_parent_path() ? target.parent_path() : ".";
  if (access(folder.c_str(), W_OK) != 0) fail("write", path);
  const Path temporary =
      folder / fmt::format(".{}.{}{}", target.filename().string().substr(0, kMaxTemporaryStem),
                           getpid(), kTemporaryEnding);
  try {
    const File file(temporary, O_WRONLY | O_CREAT | O_TRUNC);
    // Some file systems have no permissions to keep.
    if (exists) fchmod(file.descriptor(), old.st_mode & ACCESSPERMS);
    file.write(contents);
    if (sync == Sync::now) file.sync();
    WriteGuard::ask_all(path);
    if (rename(temporary.c_str(), target.c_str()) != 0) fail("write", path);
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
  if (sync == Sync::now) File(folder, O_RDONLY).sync();
}

}  // namespace

File::File(const Path& path, int flags)
    : path_(path), descriptor_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail((flags & O_CREAT) != 0 ? "write" : "read", path);
}

File::~File() { close(descriptor_); }

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail("write", path_);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void File::sync() const {
  // Some file systems cannot sync a folder, and say so with EINVAL.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write", path_);
}

AppendFile::AppendFile(const Path& path) : File(path, O_WRONLY | O_CREAT | O_APPEND) {}

bool FileLock::try_lock() const {
  if (flock(file_.descriptor(), LOCK_EX | LOCK_NB) == 0) return true;
  // A stale lock was deleted by its holder, on another machine.
  if (errno == EWOULDBLOCK || errno == ESTALE) return false;
  spdlog::warn(
      "this file system has no locks, so nothing keeps a second process out of the folder");
  return true;
}

std::string read_file(const Path& path, int64_t max_bytes) {
  std::string contents;
  retry_if_stale(path, [&] { contents = read_file_once(path, max_bytes); });
  return contents;
}

std::string read_part(const Path& path, int64_t offset, int64_t count) {
  std::string part;
  retry_if_stale(path, [&] { part = read_part_once(path, offset, count); });
  return part;
}

void write_file(const Path& path, std::string_view contents, Sync sync) {
  retry_if_stale(path, [&] { write_file_once(path, contents, sync); });
}

void remove_temporary_files(const Path& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') && name.ends_with(kTemporaryEnding))
      std::filesystem::remove(entry, ignored);
  }
}

void make_folder(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error("cannot make the folder {}: {}", path.string(), error.message());
}

std::vector<Path> list_files(const Path& root, std::string_view extension) {
  return find_files(root, [&](const Path& file) {
    std::error_code broken;
    return lower_case(file.extension().string()) == extension &&
           std::filesystem::exists(file, broken);
  });
}

}  // namespace keima
