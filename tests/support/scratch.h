#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/error.h"
#include "base/os/files.h"
#include "base/random.h"

namespace keima {

// A folder that lasts as long as the test.
class ScratchFolder {
 public:
  ScratchFolder() { make_folder(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }
  Path operator/(const char* name) const { return path_ / name; }

 private:
  Path path_ =
      std::filesystem::temp_directory_path() / fmt::format("keima test {:x}", fresh_seed());
};

// Whether `work` throws an Error whose message holds `part`.
template <typename Work>
testing::AssertionResult fails_with(std::string_view part, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    if (std::string(error.what()).find(part) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace keima
