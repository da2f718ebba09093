#include "base/os/shared_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <thread>

namespace keima {
namespace {

constexpr int kMostAttempts = 6;

// Opening a folder makes NFS check it, and forget the names in it if it has changed.
void refresh_names_beside(const Path& path) {
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor >= 0) close(descriptor);
}

}  // namespace

void throw_file_error(int number, const char* action, const Path& path) {
  const std::string message = fmt::format("cannot {} {}: {}", action, path.string(),
                                          std::generic_category().message(number));
  if (number == ENOENT) throw AbsentFileError("{}", message);
  if (number == ESTALE) throw StaleFileError("{}", message);
  throw Error("{}", message);
}

void retry_if_stale(const Path& path, const std::function<void()>& work) {
  for (int attempt = 1;; ++attempt) {
    try {
      return work();
    } catch (const StaleFileError&) {
      if (attempt == kMostAttempts) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(4 << attempt));
    refresh_names_beside(path);
  }
}

double FileStatus::age_seconds() const {
  return std::chrono::duration<double>(std::chrono::system_clock::now() - modified).count();
}

std::optional<FileStatus> current_status(const Path& path) {
  refresh_names_beside(path);
  struct stat status{};
  try {
    retry_if_stale(path, [&] {
      const File file(path, O_RDONLY | O_NONBLOCK);
      if (fstat(file.descriptor(), &status) != 0) throw_file_error(errno, "read", path);
    });
  } catch (const AbsentFileError&) {
    return std::nullopt;
  }
  FileStatus current = {status.st_ino, status.st_size, {}};
  current.modified += std::chrono::seconds(status.st_mtim.tv_sec) +
                      std::chrono::nanoseconds(status.st_mtim.tv_nsec);
  return current;
}

}  // namespace keima
