#include "web/line_clock.h"

#include <ranges>

#include "base/text.h"
#include "match/conditions.h"
#include "records/sgf/values.h"

namespace keima {
namespace {

constexpr double kLongestClock = 1e7;

TimeControl time_control_of(const SgfGame& game) {
  const std::vector<std::string> words = split_words(lower_case(game.overtime));
  MatchOptions match;
  Options options;
  match.declare(options);
  try {
    if (parse_number<double>(game.time_limit).value_or(0) > 0)
      options.set("match.clock", game.time_limit);
    if (words.size() == 2)
      options.set(words[1] == "fischer" ? "match.increment" : "match.overtime", words[0]);
    return match.time_control();
  } catch (const Error&) {
    return {};
  }
}

double number_in(const SgfNode& node, const std::string& name) {
  const SgfProperty* property = node.find(name);
  const double value = property ? parse_number<double>(trim(property->value())).value_or(0) : 0;
  return value > 0 ? std::min(value, kLongestClock) : 0;
}

}  // namespace

void set_time_control(const Fields& fields, SgfGame& game) {
  MatchOptions match;
  Options options;
  match.declare(options);
  match.increment = fields.number("increment", 0, 0, 86'400);
  options.set("match.overtime", fields.text("overtime", ""));
  if (const double main = fields.number("clock", 0, 0, kLongestClock); main > 0) match.clock = main;
  match.note_clock(game);
}

Clock clock_of(const Line& line, Color player) {
  Clock clock(time_control_of(line.game));
  if (!clock.is_running()) return clock;
  const std::string letter = sgf_value(player);
  for (const SgfNode& node : std::views::reverse(line.tree.nodes)) {
    if (node.find(letter + "L") == nullptr) continue;
    const double count = std::min<double>(number_in(node, "O" + letter), clock.control().count);
    clock.set_left(number_in(node, letter + "L"), static_cast<int>(count));
    break;
  }
  return clock;
}

void note_clock(const Clock& clock, Color player, SgfNode& node) {
  if (!clock.is_running()) return;
  node.set(sgf_value(player) + "L", fmt::format("{:.2f}", clock.seconds_left()));
  if (clock.count_left() > 0) node.set("O" + sgf_value(player), std::to_string(clock.count_left()));
}

nlohmann::json clock_json(const Clock& clock) {
  if (!clock.is_running()) return nullptr;
  const TimeControl& control = clock.control();
  nlohmann::json phases = nlohmann::json::array();
  const auto add = [&](double seconds, const std::string& note) {
    phases.push_back({{"seconds", seconds}, {"note", note}});
  };
  const bool in_overtime = clock.count_left() > 0;
  const int count = in_overtime ? clock.count_left() : control.count;
  const double period = in_overtime ? clock.seconds_left() : control.period;
  if (control.kind == TimeControl::Kind::byo_yomi) {
    if (!in_overtime) add(clock.seconds_left(), fmt::format("then {} × {} s", count, period));
    for (int left = count; left > 0; --left) add(period, counted(left, "period"));
  } else if (control.kind == TimeControl::Kind::canadian) {
    if (!in_overtime) add(clock.seconds_left(), fmt::format("then {} in {} s", count, period));
    add(period, counted(count, "stone"));
  } else {
    add(clock.seconds_left(), period > 0 ? fmt::format("+{} s a move", period) : "");
  }
  return phases;
}

}  // namespace keima
