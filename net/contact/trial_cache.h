#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/files.h"
#include "net/contact/trial.h"

namespace keima {

// The file in the user's cache folder that keeps the trials of one key. Nothing here throws: a file
// that is damaged, or cannot be read or written, only means that the trials are made again.
class TrialCache {
 public:
  // The key names everything that the trials depend on.
  explicit TrialCache(std::string key);

  std::vector<Trial> read() const;
  void write(const std::vector<Trial>& trials) const;
  // Waits up to `seconds` while another process makes the same trials, and then makes others wait
  // until this is destroyed.
  void lock(double seconds);

 private:
  std::string key_;
  std::optional<Path> file_;  // A user with no home folder has none.
  std::optional<FileLock> lock_;
};

}  // namespace keima
