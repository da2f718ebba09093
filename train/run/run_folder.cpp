#include "train/run/run_folder.h"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include "base/error.h"
#include "base/os/write_guard.h"
#include "base/text.h"

namespace keima {

// While the anchor is open, no new file can be given its inode.
struct RunFolder::Tie {
  Tie(Path folder, const Path& path)
      : root(std::move(folder)),
        anchor(path),
        held(path, O_RDONLY),
        guard(root, [this] { check(); }) {}

  void check() const {
    std::error_code absent;
    const Path original = fmt::format("/proc/self/fd/{}", held.descriptor());
    if (std::filesystem::equivalent(anchor, original, absent)) return;
    throw Error("{} was removed or replaced while this job ran, so it writes nothing more to {}",
                anchor.string(), root.string());
  }

  Path root;
  Path anchor;
  File held;
  WriteGuard guard;
  // Unlike a Stopwatch, this clock goes on while the process is suspended.
  std::atomic<std::chrono::steady_clock::time_point> checked_at;
};

RunFolder RunFolder::tied_to(const Path& anchor) const {
  RunFolder copy(root_);
  copy.tie_ = std::make_shared<Tie>(root_, anchor);
  return copy;
}

void RunFolder::require_same_folder() const {
  if (tie_) tie_->check();
}

void RunFolder::require_same_folder_at_times() const {
  const auto now = std::chrono::steady_clock::now();
  if (!tie_ || now - tie_->checked_at.load() < std::chrono::milliseconds(10)) return;
  require_same_folder();
  tie_->checked_at = now;
}

Path RunFolder::at(const char* name) const {
  require_same_folder();
  return root_ / name;
}

Path RunFolder::network(int generation) const {
  return networks() / fmt::format("{:06}.safetensors", generation);
}

std::vector<int> RunFolder::generations() const {
  std::vector<int> numbers;
  if (!std::filesystem::is_directory(networks())) return numbers;
  const RunFolder untied(root_);
  for (const auto& entry : std::filesystem::directory_iterator(networks())) {
    const std::optional<int> generation = parse_number<int>(entry.path().stem().string());
    if (generation && entry.path() == untied.network(*generation)) numbers.push_back(*generation);
  }
  std::ranges::sort(numbers);
  return numbers;
}

LearnerLock::LearnerLock(const RunFolder& run) {
  make_folder(run.root());
  if (!lock_.emplace(run.lock()).try_lock()) {
    throw Error("another learner is running in {}", run.root().string());
  }
}

}  // namespace keima
