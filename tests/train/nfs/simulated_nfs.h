#pragma once

#include <sys/stat.h>

#include <map>
#include <optional>
#include <string>

#include "base/os/files.h"

namespace keima {

// While it lives, this process sees the files under a folder as an NFS client may. It serves one
// thread.
class SimulatedNfs {
 public:
  explicit SimulatedNfs(const Path& folder);
  SimulatedNfs(const SimulatedNfs&) = delete;
  SimulatedNfs& operator=(const SimulatedNfs&) = delete;
  ~SimulatedNfs();

  // From now on, `stat` says of this path what it says now, as if the cache never expired.
  void freeze(const Path& path);
  // The next calls of "open", "read", "write", "fsync" or "flock" give ESTALE.
  void fail(const std::string& call, int times) { failures_[call] = times; }
  int failures_left(const std::string& call) { return failures_[call]; }

  // These two are for the replaced functions.
  bool takes_failure(const std::string& call, const std::string& path);
  const struct stat* frozen(const std::string& path) const;

 private:
  std::string folder_;
  std::map<std::string, int> failures_;
  std::map<std::string, struct stat> frozen_;
};

}  // namespace keima
