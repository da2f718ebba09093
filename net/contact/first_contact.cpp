#include "net/contact/first_contact.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include "base/build_info.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/random.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "net/backend/backend_choice.h"
#include "net/backend/cuda/cards.h"
#include "net/contact/contact_json.h"
#include "net/contact/examiner.h"
#include "net/contact/queues.h"
#include "net/contact/trial_cache.h"

namespace keima {
namespace {

// The wait before a retry grows fourfold each time, so a lasting trouble soon stops costing time.
constexpr int64_t kFirstRetrySeconds = 600;
constexpr int kMostRetryDoublings = 12;  // That is four weeks.

int64_t unix_time() {
  return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

GpuCard card_of(const std::string& device) {
  if (device_kind(device) == DeviceKind::stand_in) return {"a stand-in GPU", cpu_name()};
  static const std::vector<GpuCard> cards = gpu_cards();
  if (gpu_number(device) >= std::ssize(cards))
    throw Error("cannot use {}: CUDA finds {}", device, counted(std::ssize(cards), "GPU"));
  return cards[gpu_number(device)];
}

// A commit does not tell apart two builds from edited sources, or two LibTorches. Files do.
std::string build_text() {
  std::vector<Path> files = {trial_program()};
  for (const BackendFactory& backend : registered_backends())
    std::ranges::copy(backend.libraries(trial_program().parent_path()), std::back_inserter(files));
  std::string text = fmt::format("Keima {} ({})", version(), commit());
  for (const Path& file : files) {
    std::error_code absent;
    text += fmt::format(" {}@{}", std::filesystem::file_size(file, absent),
                        std::filesystem::last_write_time(file, absent).time_since_epoch().count());
  }
  return text;
}

std::string contact_key(const Model& model, const std::string& device) {
  static const std::string build = build_text();
  const GpuCard card = card_of(device);
  return to_utf8(fmt::format("{}, sm_{}, {} bytes; driver {}; {}; network {:016x}", card.name,
                             card.capability, card.memory_bytes, card.driver, build,
                             hash_text(json_line(structure_json(model)))));
}

// A named back end that cannot run the network leaves it to the others.
std::vector<Candidate> allowed_candidates(const Model& model, const ContactRequest& request) {
  std::string backend = request.backend;
  if (const std::string cause = backend == "auto" ? "" : find_backend(backend).why_not(model);
      !cause.empty()) {
    if (!may_load_libtorch()) {
      throw Error(
          "the {} back end cannot run this network: {}. The keima command can run it with "
          "LibTorch",
          backend, cause);
    }
    spdlog::warn("this network goes to LibTorch, as the {} back end cannot run it: {}", backend,
                 cause);
    backend = "auto";
  }
  std::vector<Candidate> allowed = candidates_on(device_kind(request.device));
  const auto differs = [](const std::string& wanted, const std::string& value) {
    return wanted != "auto" && wanted != value;
  };
  std::erase_if(allowed, [&](const Candidate& candidate) {
    return differs(backend, candidate.backend) ||
           differs(request.precision, precision_name(candidate.precision)) ||
           (find_backend(candidate.backend).has_graphs &&
            differs(request.graphs, fmt::to_string(candidate.graphs)));
  });
  if (allowed.empty()) {
    throw UsageError("no back end on {} has engine.backend={} and engine.precision={}",
                     request.device, backend, request.precision);
  }
  return allowed;
}

void log_trial(const Trial& trial, size_t number, size_t count) {
  std::vector<std::string> rates;
  for (size_t size = 0; size < kTimedSizes.size() && trial.passed(); ++size) {
    rates.push_back(fmt::format("{0:.0f} on {1}x{1}", trial.best_speed(size, 0).evals_per_second,
                                kTimedSizes[size]));
  }
  spdlog::info("  {} of {}, {}: {}{}{}", number, count, trial.candidate.name(), trial.outcome(),
               rates.empty() ? "" : "; evals/s ", fmt::join(rates, ", "));
}

// One request's way from what is kept to a trial of each allowed candidate.
class Contact {
 public:
  Contact(const Model& model, const ContactRequest& request, std::string key)
      : model_(model),
        request_(request),
        allowed_(allowed_candidates(model, request)),
        cache_(std::move(key)) {}

  std::vector<Trial> make() {
    read_cache();
    if (request_.limits.seconds > 0 && !due().empty()) {
      cache_.lock(request_.limits.seconds + 5);
      read_cache();
      try_in_children(due());
      if (!any_passed()) try_on_open_queues();
    }
    std::vector<Trial> trials;
    trials.reserve(allowed_.size());
    for (const Candidate& candidate : allowed_) trials.push_back(known_.at(candidate));
    return trials;
  }

 private:
  void read_cache() {
    for (const Trial& trial : cache_.read()) known_[trial.candidate] = trial;
    for (const Candidate& candidate : allowed_) {
      if (request_.afresh) known_.erase(candidate);
      if (known_.contains(candidate)) continue;
      const std::string cause = find_backend(candidate.backend).why_not(model_);
      // One with no reason has never had its turn.
      known_[candidate] = {candidate, cause.empty() ? Verdict::untried : Verdict::unsuited, cause};
    }
  }

  bool any_passed() const {
    return std::ranges::any_of(allowed_,
                               [&](const auto& each) { return known_.at(each).passed(); });
  }

  // Those that a deadline has left out do not call for another wait, but they join one.
  std::vector<Candidate> due() const {
    const bool is_needed = !any_passed();
    std::vector<Candidate> untried;
    std::vector<Candidate> troubled;
    bool has_new = false;
    for (const Candidate& candidate : allowed_) {
      const Trial& trial = known_.at(candidate);
      if (trial.verdict == Verdict::untried) {
        untried.push_back(candidate);
        has_new |= trial.reason.empty();
      } else if (trial.met_trouble() &&
                 (unix_time() >= trial.retry_time || (is_needed && request_.insists))) {
        troubled.push_back(candidate);
      }
    }
    if (!is_needed && !has_new && troubled.empty()) return {};
    // With nothing to run on, fresh candidates are the better hope. Otherwise the troubled ones are
    // the likelier to be faster, since they came earlier.
    if (!is_needed) std::swap(untried, troubled);
    untried.insert(untried.end(), troubled.begin(), troubled.end());
    return untried;
  }

  void note(Trial trial) {
    Trial& kept = known_.at(trial.candidate);
    if (trial.met_trouble()) {
      const int earlier = std::clamp(kept.troubles, 0, kMostRetryDoublings / 2);
      trial.troubles = earlier + 1;
      trial.retry_time = unix_time() + (kFirstRetrySeconds << 2 * earlier);
    }
    kept = std::move(trial);
  }

  void try_in_children(const std::vector<Candidate>& candidates) {
    if (candidates.empty()) return;
    spdlog::info(
        "First contact with {}: checking and timing {} for this kind of network, in {:.3g} "
        "seconds at most",
        card_name(request_.device), counted(std::ssize(candidates), "candidate"),
        request_.limits.seconds);
    const double busy_before = device_busy_seconds(request_.device);
    size_t count = 0;
    std::string unavailable;
    run_trials(model_, request_.device, candidates, request_.limits, [&](Trial trial) {
      // All the candidates of a back end that does not start have one reason.
      const std::string& backend = trial.candidate.backend;
      const bool is_repeat =
          trial.verdict == Verdict::unavailable && std::exchange(unavailable, backend) == backend;
      ++count;
      if (!is_repeat) log_trial(trial, count, candidates.size());
      note(std::move(trial));
      // A job that is told to stop may still need a back end in order to save its work.
      return !stop_requested() || !any_passed();
    });
    if (count < candidates.size() && !stop_requested()) {
      spdlog::info("  No time was left for {} of them", candidates.size() - count);
      for (const Candidate& candidate : candidates) {
        Trial& trial = known_.at(candidate);
        if (trial.verdict == Verdict::untried) trial.reason = "no time was left";
      }
    }
    // Times that were taken beside our own self-play serve this process, but no later one.
    if (device_busy_seconds(request_.device) > busy_before) return;
    // A fresh contact that did not reach a candidate leaves what was known of it.
    std::map<Candidate, Trial> kept = known_;
    for (const Trial& earlier : cache_.read()) {
      const auto [place, is_new] = kept.try_emplace(earlier.candidate, earlier);
      if (place->second.verdict == Verdict::untried) place->second = earlier;
    }
    std::vector<Trial> trials;
    trials.reserve(kept.size());
    for (const auto& [candidate, trial] : kept) trials.push_back(trial);
    cache_.write(trials);
  }

  // When a network grows in the middle of a run, this process may have filled the card, or hold it
  // in exclusive mode. A back end that already runs here is then checked here.
  void try_on_open_queues() {
    std::optional<Examiner> examiner;
    for (const Candidate& candidate : allowed_) {
      const Verdict verdict = known_.at(candidate).verdict;
      const bool was_shut_out =
          verdict == Verdict::unavailable || verdict == Verdict::out_of_memory;
      if (!was_shut_out || !is_queue_open(candidate.backend, request_.device)) continue;
      if (!examiner) {
        examiner.emplace(model_, device_kind(request_.device), request_.limits.seconds_per_board(),
                         [] {});
      }
      const Trial trial =
          examiner->examine(candidate, open_queue(candidate.backend, request_.device));
      spdlog::info("  In this process, {}: {}", candidate.name(), trial.outcome());
      note(trial);
      if (trial.passed()) return;
    }
  }

  const Model& model_;
  const ContactRequest& request_;
  std::vector<Candidate> allowed_;
  TrialCache cache_;
  std::map<Candidate, Trial> known_;  // With the kept trials of candidates that are not allowed.
};

}  // namespace

std::string card_name(const std::string& device) { return card_of(device).name; }

std::vector<Trial> first_contact(const Model& model, const ContactRequest& request) {
  std::string key = contact_key(model, request.device);
  if (request.limits.seconds == 0) return Contact(model, request, std::move(key)).make();
  struct Answer {
    std::vector<Trial> trials;
    Stopwatch age = {};
  };
  static std::mutex mutex;
  static std::map<std::vector<std::string>, Answer> answers;
  const std::scoped_lock lock(mutex);
  const std::vector question = {key, request.backend, request.precision, request.graphs};
  // A worker whose run has grown keeps asking, and plays with the old network meanwhile.
  const auto is_stale = [&](const Answer& answer) {
    return request.insists && answer.age.seconds() >= request.pause_seconds &&
           std::ranges::none_of(answer.trials, &Trial::passed);
  };
  if (request.afresh || !answers.contains(question) || is_stale(answers.at(question)))
    answers[question] = {Contact(model, request, std::move(key)).make()};
  return answers.at(question).trials;
}

std::string failures_text(const std::vector<Trial>& trials) {
  std::vector<std::string> parts;
  for (auto first = trials.begin(); first != trials.end();) {
    const auto end = std::find_if(first, trials.end(), [&](const Trial& trial) {
      return trial.candidate.backend != first->candidate.backend ||
             trial.outcome() != first->outcome();
    });
    const std::string others =
        end - first > 1 ? fmt::format(" (and {} like it)", end - first - 1) : "";
    parts.push_back(fmt::format("{}{}: {}", first->candidate.name(), others, first->outcome()));
    first = end;
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace keima
