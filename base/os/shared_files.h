#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "base/error.h"
#include "base/os/files.h"

// For files that other machines change. NFS answers from a cache for up to a minute when it is
// asked whether a file exists, or for its size or time. It asks the server only when a file is
// opened.
namespace keima {

// Longer than NFS caches anything, or takes to send what was written.
constexpr double kSettlingSeconds = 120;

// There is no such file.
class AbsentFileError : public Error {
 public:
  using Error::Error;
};

// ESTALE: the server no longer knows an open file, usually because another machine has replaced or
// deleted it. Opening it again may help.
class StaleFileError : public Error {
 public:
  using Error::Error;
};

// Throws the Error that suits an errno.
[[noreturn]] void throw_file_error(int number, const char* action, const Path& path);

// Repeats `work`, which must open `path` anew, a few times while it throws a StaleFileError.
void retry_if_stale(const Path& path, const std::function<void()>& work);

struct FileStatus {
  uint64_t inode = 0;
  int64_t size = 0;
  std::chrono::sys_time<std::chrono::nanoseconds> modified;

  // The server's clock sets the file's time, so this may be wrong by any amount.
  double age_seconds() const;
  bool operator==(const FileStatus&) const = default;
};

// As the server has it now, or nothing if the file is absent.
std::optional<FileStatus> current_status(const Path& path);

}  // namespace keima
