#include "app/compare/trial_training.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "app/output/console.h"
#include "base/error.h"
#include "base/os/process.h"
#include "base/os/system.h"
#include "base/text.h"
#include "train/run/checkpoint.h"

namespace keima {
namespace {

struct TrialJob {
  const TrialSetup* trial = nullptr;
  int64_t seed = 0;
  RunFolder run;
  double seconds = 0;  // That it has yet to train for.
  bool has_begun = false;
};

// The trials take turns, so that a drift in the machine's speed favours none.
std::vector<TrialJob> jobs_left(const ComparisonFolder& folder,
                                const std::vector<TrialSetup>& trials,
                                const std::vector<int64_t>& seeds, double minutes) {
  std::vector<TrialJob> jobs;
  for (const int64_t seed : seeds) {
    for (const TrialSetup& trial : trials) {
      const RunFolder run = folder.run(trial, seed);
      const std::optional<Checkpoint> stored = run.exists() ? load_checkpoint(run) : std::nullopt;
      if (stored && stored->job.limits.empty()) continue;
      jobs.push_back({&trial, seed, run, 60 * minutes - (stored ? stored->job.seconds : 0),
                      stored.has_value()});
    }
  }
  return jobs;
}

std::vector<std::string> command_of(const TrialJob& job, double minutes) {
  std::vector<std::string> words = {executable_path().string(), "train"};
  std::ranges::copy(job.trial->flags, std::back_inserter(words));
  words.push_back("--run=" + job.run.root().string());
  words.push_back(fmt::format("--seed={}", job.seed));
  // Without a limit, a job goes on to the end that it had planned.
  if (!job.has_begun) words.push_back(fmt::format("--minutes={}", minutes));
  return words;
}

// Each run has a process of its own, so that none inherits another's memory or caches.
void run_job(const TrialJob& job, double minutes, double later_seconds, ProgressLine& progress) {
  constexpr double kPollSeconds = 0.1;
  const Stopwatch clock;
  ChildProcess child(command_of(job, minutes));
  bool was_told = false;
  for (std::string output; child.read(output, kPollSeconds); output.clear()) {
    if (stop_requested() && !std::exchange(was_told, true)) child.ask_to_stop();
    progress.update([&] {
      const double left = later_seconds + std::max(0.0, job.seconds - clock.seconds());
      return fmt::format("{} of training left, now {} with seed {}", clock_text(left),
                         job.trial->name, job.seed);
    });
  }
  if (child.wait() == 0 || was_told) return;
  throw Error("training {} {}", job.run.root().string(), child.post_mortem());
}

}  // namespace

bool train_trials(const ComparisonFolder& folder, const std::vector<TrialSetup>& trials,
                  const std::vector<int64_t>& seeds, double minutes) {
  const std::vector<TrialJob> jobs = jobs_left(folder, trials, seeds, minutes);
  if (jobs.empty()) return true;
  double seconds_left = 0;
  for (const TrialJob& job : jobs) seconds_left += job.seconds;
  spdlog::info("Training {}, one at a time, for {} in all. Run nothing else meanwhile.",
               counted(std::ssize(jobs), "run"), clock_text(seconds_left));
  ProgressLine progress;
  for (const TrialJob& job : jobs) {
    seconds_left -= job.seconds;
    run_job(job, minutes, seconds_left, progress);
    if (stop_requested()) return false;
  }
  return true;
}

}  // namespace keima
