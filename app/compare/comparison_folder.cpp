#include "app/compare/comparison_folder.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr int kComparisonFormat = 1;

}  // namespace

ComparisonFolder::ComparisonFolder(Path root, const std::vector<TrialSetup>& trials)
    : root_(std::move(root)) {
  if (RunFolder(root_).exists())
    throw UsageError("{} holds a run; choose another --out", root_.string());
  if (std::filesystem::exists(note())) read_note();
  for (const TrialSetup& trial : trials) enrol(trial);
}

void ComparisonFolder::read_note() {
  try {
    const nlohmann::json json = nlohmann::json::parse(to_utf8(read_file(note(), 16 << 20)));
    if (json.at("format") != kComparisonFormat)
      throw Error("{} needs a newer Keima", note().string());
    json.at("trials").get_to(trials_);
  } catch (const nlohmann::json::exception&) {
    throw Error("{} is damaged, or no comparison wrote it; choose another --out", note().string());
  }
}

// A setting that only one of two releases has cannot be compared.
void ComparisonFolder::enrol(const TrialSetup& trial) {
  const auto stored = trials_.find(trial.name);
  if (!std::filesystem::exists(runs(trial))) {
    trials_[trial.name] = trial.settings;
    return;
  }
  if (stored == trials_.end()) {
    throw UsageError("no comparison made {}; give the trial another name, or choose another --out",
                     runs(trial).string());
  }
  for (const auto& [key, value] : stored->second) {
    const auto asked = trial.settings.find(key);
    if (asked == trial.settings.end() || asked->second == value) continue;
    throw UsageError(
        "the runs in {} were trained with {} '{}', not '{}'; give the trial another name, or "
        "choose another --out",
        runs(trial).string(), key, value, asked->second);
  }
}

void ComparisonFolder::open() {
  make_folder(root_);
  if (!lock_.emplace(root_ / "compare.lock").try_lock())
    throw Error("another comparison is running in {}", root_.string());
  const nlohmann::json json = {{"format", kComparisonFormat}, {"trials", trials_}};
  write_file(note(), json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

RunFolder ComparisonFolder::run(const TrialSetup& trial, int64_t seed) const {
  return RunFolder(runs(trial) / fmt::format("seed-{}", seed));
}

}  // namespace keima
