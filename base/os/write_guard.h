#pragma once

#include <functional>

#include "base/os/files.h"

namespace keima {

// While it lives, `check` can refuse each write_file under the folder, by throwing. It is asked
// between making the temporary file and renaming it. So if the folder is made anew at any moment,
// either the check sees that, or the rename finds no file.
class WriteGuard {
 public:
  WriteGuard(const Path& folder, std::function<void()> check);
  WriteGuard(const WriteGuard&) = delete;
  WriteGuard& operator=(const WriteGuard&) = delete;
  ~WriteGuard();

  static void ask_all(const Path& file);

 private:
  std::string prefix_;
  std::function<void()> check_;
};

}  // namespace keima
