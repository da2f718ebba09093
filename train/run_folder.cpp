#include "train/run_folder.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace keima {

Path RunFolder::network(int generation) const {
  return networks() / fmt::format("{:06}.safetensors", generation);
}

std::vector<int> RunFolder::generations() const {
  std::vector<int> numbers;
  if (!std::filesystem::is_directory(networks())) return numbers;
  for (const auto& entry : std::filesystem::directory_iterator(networks())) {
    const std::optional<int> generation = parse_number<int>(entry.path().stem().string());
    if (generation && entry.path() == network(*generation)) numbers.push_back(*generation);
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
