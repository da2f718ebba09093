#include "selfplay/game_mix.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "core/notation.h"
#include "core/rules.h"

namespace keima {
namespace {

template <typename Kind>
std::optional<std::vector<Share<Kind>>> parse_shares(
    std::string_view list, std::optional<Kind> (*parse_kind)(std::string_view)) {
  std::string text(list);
  std::ranges::replace(text, ',', ' ');
  std::vector<Share<Kind>> shares;
  double total = 0;
  for (const std::string& word : split_words(text)) {
    const size_t colon = word.find(':');
    if (colon == std::string::npos) return std::nullopt;
    const std::optional<Kind> kind = parse_kind(word.substr(0, colon));
    const double share = parse_number<double>(word.substr(colon + 1)).value_or(-1);
    total += share;
    if (!kind || !(share >= 0 && total < 1)) return std::nullopt;
    if (share > 0) shares.push_back({*kind, share});
  }
  return shares;
}

constexpr int kMostSideWeight = 100;

struct ScheduleStep {
  double start = 0;
  std::vector<int> sides;  // Each is repeated as often as its weight says.
};

std::optional<std::vector<ScheduleStep>> parse_schedule(std::string_view schedule) {
  std::vector<ScheduleStep> steps;
  if (schedule != one_line(schedule)) return std::nullopt;
  for (const auto entry : std::views::split(schedule, ',')) {
    const std::vector<std::string> words = split_words({entry.begin(), entry.end()});
    if (words.size() < 2) return std::nullopt;
    const double start = parse_number<double>(words[0]).value_or(-1);
    if (!(steps.empty() ? start == 0 : start > steps.back().start)) return std::nullopt;
    ScheduleStep& step = steps.emplace_back(ScheduleStep{start, {}});
    for (const std::string& word : words | std::views::drop(1)) {
      const size_t colon = word.find(':');
      const int side = parse_number<int>(word.substr(0, colon)).value_or(0);
      const int weight =
          colon == std::string::npos ? 1 : parse_number<int>(word.substr(colon + 1)).value_or(0);
      if (side < kMinSize || side > kMaxSize || weight < 1 || weight > kMostSideWeight)
        return std::nullopt;
      step.sides.insert(step.sides.end(), weight, side);
    }
  }
  return steps;
}

}  // namespace

void add_size_shares(Options& options, std::string key, std::string& field, std::string help) {
  options.add_text(
      std::move(key), field,
      "a list such as 13:0.1,7x9:0.02, with sides from 2 to 25 and shares that add up to under 1",
      [](std::string_view text) { return parse_shares(text, parse_shape).has_value(); },
      std::move(help));
}

std::vector<Share<Shape>> size_shares(std::string_view list) {
  return parse_shares(list, parse_shape).value();
}

void add_rule_shares(Options& options, std::string key, std::string& field, std::string help) {
  options.add_text(
      std::move(key), field,
      "a list such as japanese:0.2,aga:0.1, with rule sets and shares that add up to under 1",
      [](std::string_view text) { return parse_shares(text, rule_set_name).has_value(); },
      std::move(help));
}

std::vector<Share<std::string>> rule_shares(std::string_view list) {
  return parse_shares(list, rule_set_name).value();
}

void add_size_schedule(Options& options, std::string key, std::string& field, std::string help) {
  options.add_text(
      std::move(key), field,
      "a list such as '0 7, 40000 9:3 13', with rows that rise from 0, sides from 2 to 25 and "
      "weights from 1 to 100, or nothing",
      [](std::string_view text) { return parse_schedule(text).has_value(); }, std::move(help));
}

std::vector<Shape> scheduled_boards(std::string_view schedule, Shape goal, int64_t rows) {
  const std::vector<ScheduleStep> steps = parse_schedule(schedule).value();
  if (steps.empty() || rows == kNoRun) return {goal};
  const auto next =
      std::ranges::upper_bound(steps, static_cast<double>(rows), {}, &ScheduleStep::start);
  std::vector<Shape> boards;
  for (const int side : std::prev(next)->sides)
    boards.push_back({std::min(goal.width, side), std::min(goal.height, side)});
  return boards;
}

}  // namespace keima
