#include "base/error.h"
#include "base/text.h"
#include "gtp/commands/commands.h"

namespace keima {
namespace {

using Kind = TimeControl::Kind;

double parse_seconds(const std::string& word) {
  const double seconds = parse_real(word);
  if (seconds < 0) throw Error("syntax error: '{}' is no length of time", word);
  return seconds;
}

int parse_count(const std::string& word) {
  const int count = parse_integer(word);
  if (count < 0 || count > 1'000'000)
    throw Error("syntax error: '{}' is no number of stones or periods", word);
  return count;
}

// A negative one is no limit.
double parse_cap(const std::string& word) {
  const double cap = parse_real(word);
  return cap < 0 ? kNoLimit : cap;
}

TimeControl with_overtime(Kind kind, Arguments arguments) {
  const TimeControl control{kind, parse_seconds(arguments[0]), parse_seconds(arguments[1]),
                            parse_count(arguments[2])};
  if (control.period > 0 && control.count > 0) return control;
  return control.main > 0 ? TimeControl{Kind::absolute, control.main} : TimeControl();
}

std::string start_clocks(Session& session, const TimeControl& control) {
  session.clocks.fill(Clock(control));
  return "";
}

std::string time_settings(Session& session, Arguments arguments) {
  const TimeControl control = with_overtime(Kind::canadian, arguments);
  // GTP's way of saying that there is no limit.
  const bool is_endless = parse_seconds(arguments[1]) > 0 && parse_count(arguments[2]) == 0;
  return start_clocks(session, is_endless ? TimeControl() : control);
}

TimeControl parse_control(const std::string& kind, Arguments figures) {
  const auto is = [&](std::string_view name, size_t count) {
    if (kind == name && figures.size() != count)
      throw Error("syntax error: {} takes {}", name,
                  counted(static_cast<int64_t>(count), "number"));
    return kind == name;
  };
  if (is("none", 0)) return {};
  if (is("absolute", 1)) return {Kind::absolute, parse_seconds(figures[0])};
  if (is("canadian", 3)) return with_overtime(Kind::canadian, figures);
  if (is("byoyomi", 3)) return with_overtime(Kind::byo_yomi, figures);
  if (is("fischer", 2))
    return {Kind::fischer, parse_seconds(figures[0]), parse_seconds(figures[1])};
  if (is("fischer-capped", 4)) {
    return {.kind = Kind::fischer,
            .main = parse_seconds(figures[0]),
            .period = parse_seconds(figures[1]),
            .main_cap = parse_cap(figures[2]),
            .move_cap = parse_cap(figures[3])};
  }
  throw Error("syntax error: '{}' is no kind of clock", kind);
}

std::string named_time_settings(Session& session, Arguments arguments) {
  return start_clocks(session, parse_control(lower_case(arguments[0]), arguments.subspan(1)));
}

std::string list_time_settings(Session& /*session*/, Arguments /*arguments*/) {
  return "none absolute byoyomi canadian fischer fischer-capped";
}

std::string time_left(Session& session, Arguments arguments) {
  // Lag can take a server's figure below zero.
  session.clocks[static_cast<int>(parse_color(arguments[0]))].set_left(
      parse_real(arguments[1]), arguments.size() > 2 ? parse_count(arguments[2]) : 0);
  return "";
}

constexpr GtpCommand kClockCommands[] = {
    {"time_settings", 3, 3, time_settings},
    {"kgs-time_settings", 1, 5, named_time_settings},
    {"kata-time_settings", 1, 5, named_time_settings},
    {"kata-list_time_settings", 0, 0, list_time_settings},
    {"time_left", 2, 3, time_left},
};

}  // namespace

std::span<const GtpCommand> clock_commands() { return kClockCommands; }

}  // namespace keima
