#include "app/bench/contact_table.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "net/contact/first_contact.h"

namespace keima {

bool ContactTable::is_chosen(const Trial& trial, size_t size) const {
  const std::optional<Choice> choice = choose_fastest(trials, size, max_batch);
  return choice && choice->candidate == trial.candidate;
}

std::vector<std::string> ContactTable::lines() const {
  std::string heading = fmt::format("{:31}{:>7}", "Evals/s (batch), * if chosen", "Error");
  for (const int side : kTimedSizes) heading += fmt::format("{:>17}", fmt::format("{0}x{0}", side));
  std::vector<std::string> lines = {heading};
  std::string last_outcome;
  for (const Trial& trial : trials) {
    std::string line = fmt::format("{:31}", trial.candidate.name());
    const bool is_repeat = std::exchange(last_outcome, trial.outcome()) == trial.outcome();
    if (!trial.passed()) {
      lines.push_back(line + (is_repeat ? "the same" : trial.outcome()));
      continue;
    }
    line += fmt::format("{:7.1g}", trial.error);
    for (size_t size = 0; size < kTimedSizes.size(); ++size) {
      const auto [rows, rate] = trial.best_speed(size, max_batch);
      const char* mark = is_chosen(trial, size) ? "*" : "";
      line += fmt::format("{:>17}", fmt::format("{}{:.0f} ({})", mark, rate, rows));
    }
    lines.push_back(trial.reason.empty() ? line : line + "  " + trial.reason);
  }
  return lines;
}

nlohmann::ordered_json ContactTable::json() const {
  auto candidates = nlohmann::ordered_json::array();
  for (const Trial& trial : trials) {
    auto boards = nlohmann::ordered_json::array();
    for (size_t size = 0; size < kTimedSizes.size() && trial.passed(); ++size) {
      const auto [rows, rate] = trial.best_speed(size, max_batch);
      boards.push_back({{"size", kTimedSizes[size]},
                        {"evals_per_second", std::round(rate)},
                        {"max_batch", rows},
                        {"chosen", is_chosen(trial, size)}});
    }
    const Candidate& candidate = trial.candidate;
    candidates.push_back({{"name", candidate.name()},
                          {"backend", candidate.backend},
                          {"precision", precision_name(candidate.precision)},
                          {"fused", candidate.fuse},
                          {"cuda_graphs", candidate.graphs},
                          {"verdict", kVerdictNames[static_cast<int>(trial.verdict)]},
                          {"reason", trial.reason},
                          {"error", trial.error},
                          {"error_limit", trial.error_limit},
                          {"boards", boards}});
  }
  return {{"device", device}, {"card", card_name(device)}, {"candidates", candidates}};
}

}  // namespace keima
