#include "net/contact/child.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/os/process.h"
#include "base/os/system.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "net/backend/backend_choice.h"
#include "net/contact/contact_json.h"
#include "net/contact/examiner.h"
#include "net/contact/queues.h"

// The request is one line of JSON. Each line that comes back is a sign of life, and is one of
// {"starting": true} while a back end starts, {"starting": false} after that, and {"trial": …}.
namespace keima {
namespace {

// A write of up to this size to a pipe is made whole or not at all.
constexpr size_t kAtomicWriteBytes = 4096;
constexpr double kPollSeconds = 0.05;

Path& program_setting() {
  static Path program = executable_path().parent_path() / "keima";
  return program;
}

// A library may have left a line of its own unfinished.
void send(const nlohmann::json& message) { write_standard_output("\n" + json_line(message)); }

Trial examine_in_child(Examiner& examiner, const Candidate& candidate, const std::string& device) {
  const BackendFactory& backend = find_backend(candidate.backend);
  DeviceQueue* queue = nullptr;
  send({{"starting", true}});
  try {
    backend.load();
    if (device_kind(device) == DeviceKind::gpu) {
      const BackendStatus status = backend.probe();
      if (!status.gpu_problem.empty()) throw Error("{}", status.gpu_problem);
      if (candidate.graphs && !status.has_cuda_graphs)
        return {candidate, Verdict::unsuited, "this build has no CUDA graphs"};
    }
    queue = &open_queue(candidate.backend, device);
  } catch (const Error& error) {
    return {candidate, Verdict::unavailable, error.what()};
  }
  send({{"starting", false}});
  return examiner.examine(candidate, *queue);
}

// Whether the process that made this trial can be trusted with another.
bool leaves_child_sound(const Trial& trial) {
  return trial.verdict == Verdict::unsuited || (trial.passed() && !trial.met_trouble());
}

// The parent's side of one child.
class TrialChild {
 public:
  explicit TrialChild(const nlohmann::json& request)
      : process_(fmt::format("ulimit -c 0; exec {} {}", shell_quote(trial_program().string()),
                             kServeTrialsArgument)),
        unsent_(json_line(request)) {}

  // Of the next candidate that it was given. Nothing, if `seconds` pass first.
  std::optional<Trial> next_trial(const Candidate& candidate, double seconds,
                                  double silent_seconds) {
    const Stopwatch clock;
    while (clock.seconds() < seconds) {
      while (!unsent_.empty() && process_.write(unsent_.substr(0, kAtomicWriteBytes)))
        unsent_.erase(0, kAtomicWriteBytes);
      if (std::optional<Trial> trial = read_lines()) return trial;
      const size_t before = output_.size();
      if (!process_.read(output_, kPollSeconds) && output_.size() == before)
        return failure(candidate, Verdict::crashed, "it " + process_.post_mortem());
      const double limit = is_starting_ ? 2 * silent_seconds : silent_seconds;
      if (output_.size() == before && silence_.seconds() > limit) {
        return failure(candidate, Verdict::hung,
                       fmt::format("it made no progress for {:.3g} seconds", limit));
      }
    }
    return std::nullopt;
  }

 private:
  std::optional<Trial> read_lines() {
    for (size_t end = 0; (end = output_.find('\n')) != std::string::npos;) {
      const auto message = nlohmann::json::parse(output_.substr(0, end), nullptr, false);
      output_.erase(0, end + 1);
      if (!message.contains("trial") && !message.contains("starting")) continue;
      silence_ = {};
      if (message.contains("trial")) return message["trial"].get<Trial>();
      is_starting_ = message["starting"];
    }
    return std::nullopt;
  }

  Trial failure(const Candidate& candidate, Verdict verdict, const std::string& reason) const {
    if (is_starting_) return {candidate, Verdict::unavailable, "while it started, " + reason};
    return {candidate, verdict, reason};
  }

  ChildProcess process_;
  std::string unsent_;
  std::string output_;
  Stopwatch silence_;
  bool is_starting_ = true;
};

}  // namespace

const Path& trial_program() { return program_setting(); }

void set_trial_program(Path program) { program_setting() = std::move(program); }

bool may_load_libtorch() {
  static const Path own_folder = executable_path().parent_path();
  return trial_program().parent_path() == own_folder;
}

void serve_trials() {
  std::string text;
  while (!text.ends_with('\n') && read_standard_input(text, true)) continue;
  const auto request = nlohmann::json::parse(text);
  const std::string device = request.at("device");
  Examiner examiner(structure_from_json(request.at("network")), device_kind(device),
                    request.at("seconds_per_board"), [] { send({{"starting", false}}); });
  for (const nlohmann::json& candidate : request.at("candidates")) {
    const Trial trial = examine_in_child(examiner, candidate, device);
    send({{"trial", trial}});
    if (!leaves_child_sound(trial)) return;
  }
}

void run_trials(const Model& model, const std::string& device, std::vector<Candidate> candidates,
                const TrialLimits& limits, const std::function<bool(Trial)>& on_trial) {
  const Stopwatch clock;
  std::optional<TrialChild> child;
  std::string backend;
  double deadline = 0;
  while (!candidates.empty()) {
    if (!child) {
      child.emplace(nlohmann::json{{"network", structure_json(model)},
                                   {"device", device},
                                   {"candidates", candidates},
                                   {"seconds_per_board", limits.seconds_per_board()}});
    }
    // A back end that is very slow must leave half of the remaining time to the others.
    if (backend != candidates.front().backend) {
      backend = candidates.front().backend;
      const bool is_last =
          std::ranges::count(candidates, backend, &Candidate::backend) == std::ssize(candidates);
      deadline = is_last ? limits.seconds : std::midpoint(clock.seconds(), limits.seconds);
    }
    std::optional<Trial> trial =
        child->next_trial(candidates.front(), deadline - clock.seconds(), limits.silent_seconds);
    if (!trial) {
      child.reset();
      std::erase_if(candidates, [&](const Candidate& each) { return each.backend == backend; });
      continue;
    }
    if (!leaves_child_sound(*trial)) child.reset();
    // A back end that does not start would fail in the same way for each of its candidates.
    const auto shares_verdict = [first = *trial](const Candidate& candidate) {
      return candidate == first.candidate || (first.verdict == Verdict::unavailable &&
                                              candidate.backend == first.candidate.backend);
    };
    for (const Candidate& candidate : candidates) {
      trial->candidate = candidate;
      if (shares_verdict(candidate) && !on_trial(*trial)) return;
    }
    std::erase_if(candidates, shares_verdict);
  }
}

}  // namespace keima
