#include "tests/train/nfs/simulated_nfs.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"

namespace keima {
namespace {

SimulatedNfs* active = nullptr;

bool goes_stale(const char* call, const char* path) {
  if (active == nullptr || !active->takes_failure(call, path)) return false;
  errno = ESTALE;
  return true;
}

bool goes_stale(const char* call, int descriptor) {
  if (active == nullptr) return false;
  std::error_code unnamed;
  const Path link = fmt::format("/proc/self/fd/{}", descriptor);
  return goes_stale(call, std::filesystem::read_symlink(link, unnamed).c_str());
}

}  // namespace

SimulatedNfs::SimulatedNfs(const Path& folder) : folder_(folder.filename()) { active = this; }

SimulatedNfs::~SimulatedNfs() { active = nullptr; }

void SimulatedNfs::freeze(const Path& path) {
  if (fstatat(AT_FDCWD, path.c_str(), &frozen_[path], 0) != 0)
    throw Error("there is no {}", path.string());
}

bool SimulatedNfs::takes_failure(const std::string& call, const std::string& path) {
  if (path.find(folder_) == std::string::npos || failures_[call] == 0) return false;
  --failures_[call];
  return true;
}

const struct stat* SimulatedNfs::frozen(const std::string& path) const {
  const auto found = frozen_.find(path);
  return found == frozen_.end() ? nullptr : &found->second;
}

// The labels give these the C library's names, without clashing with its declarations.
#pragma GCC visibility push(default)
int nfs_stat(const char* path, struct stat* status) asm("stat");
int nfs_old_stat(int version, const char* path, struct stat* status) asm("__xstat");
int nfs_open(const char* path, int flags, int mode) asm("open");
long nfs_read(int descriptor, void* bytes, size_t count) asm("read");
long nfs_pread(int descriptor, void* bytes, size_t count, off_t offset) asm("pread");
long nfs_write(int descriptor, const void* bytes, size_t count) asm("write");
long nfs_fsync(int descriptor) asm("fsync");
long nfs_flock(int descriptor, int operation) asm("flock");
#pragma GCC visibility pop

int nfs_stat(const char* path, struct stat* status) {
  const struct stat* frozen = active == nullptr ? nullptr : active->frozen(path);
  if (frozen == nullptr) return fstatat(AT_FDCWD, path, status, 0);
  *status = *frozen;
  return 0;
}

int nfs_old_stat(int /*version*/, const char* path, struct stat* status) {
  return nfs_stat(path, status);
}

int nfs_open(const char* path, int flags, int mode) {
  const bool is_folder = (flags & O_DIRECTORY) != 0;
  return !is_folder && goes_stale("open", path) ? -1 : openat(AT_FDCWD, path, flags, mode);
}

long nfs_read(int descriptor, void* bytes, size_t count) {
  return goes_stale("read", descriptor) ? -1 : syscall(SYS_read, descriptor, bytes, count);
}

long nfs_pread(int descriptor, void* bytes, size_t count, off_t offset) {
  return goes_stale("read", descriptor) ? -1
                                        : syscall(SYS_pread64, descriptor, bytes, count, offset);
}

long nfs_write(int descriptor, const void* bytes, size_t count) {
  return goes_stale("write", descriptor) ? -1 : syscall(SYS_write, descriptor, bytes, count);
}

long nfs_fsync(int descriptor) {
  return goes_stale("fsync", descriptor) ? -1 : syscall(SYS_fsync, descriptor);
}

long nfs_flock(int descriptor, int operation) {
  return goes_stale("flock", descriptor) ? -1 : syscall(SYS_flock, descriptor, operation);
}

}  // namespace keima
