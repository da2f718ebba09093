// The commands that change rules and parameters.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "core/rules_text.h"
#include "gtp/commands/commands.h"

namespace keima {
namespace {

constexpr double kHuge = 1e15;  // KataGo's figures for no limit are above this.

std::string use_rules(Session& session, const Rules& rules) {
  session.game.set_rules(rules, session.game.position().komi());
  return "";
}

std::string get_rules(Session& session, Arguments /*arguments*/) {
  return rules_json(session.game.position().rules());
}

std::string set_rules(Session& session, Arguments arguments) {
  return use_rules(session, parse_rules(joined(arguments)));
}

std::string set_one_rule(Session& session, Arguments arguments) {
  Rules rules = session.game.position().rules();
  set_rule(rules, arguments[0], arguments[1]);
  return use_rules(session, rules);
}

std::string kgs_rules(Session& session, Arguments arguments) {
  const std::string name = joined(arguments);
  return use_rules(session, rules_named(rule_set_name(name) == "chinese" ? "chinese-kgs" : name));
}

double parse_within(const std::string& word, double min, double max) {
  const double value = parse_real(word);
  if (value < min || value > max) throw Error("the value must be from {} to {}", min, max);
  return value;
}

double parse_limit(const std::string& word, double min) {
  const double value = parse_within(word, min, kNoLimit);
  return value >= kHuge ? kNoLimit : value;
}

std::string limit_text(double limit) { return fmt::format("{:.16g}", std::min(limit, kHuge)); }

struct Parameter {
  std::string_view name;
  std::string (*get)(Session&);
  void (*set)(Session&, const std::string&);
};

PlayOptions& play_options(Session& session) { return session.engine.settings().play; }

std::string get_visits(Session& session) { return limit_text(play_options(session).visits); }

void set_visits(Session& session, const std::string& word) {
  play_options(session).visits = std::floor(parse_limit(word, 1));
  session.engine.settings().clock_lifts_visits = false;
}

void set_seconds(Session& session, const std::string& word) {
  PlayOptions& play = play_options(session);
  play.seconds = parse_limit(word, 0);
  if (session.engine.settings().clock_lifts_visits)
    play.visits = play.seconds == kNoLimit ? session.default_visits : kNoLimit;
}

void set_playout_advantage(Session& session, const std::string& word) {
  const double advantage = parse_within(word, -kMaxPlayoutAdvantage, kMaxPlayoutAdvantage);
  const Shape shape = session.game.position().shape();
  if (advantage != 0 && !session.engine.evaluator().capabilities(shape).takes_playout_advantage)
    throw Error("this network has no playoutDoublingAdvantage but 0");
  play_options(session).playout_advantage = advantage;
}

constexpr Parameter kParameters[] = {
    {"maxVisits", get_visits, set_visits},
    {"maxPlayouts", get_visits, set_visits},
    {"maxTime", [](Session& session) { return limit_text(play_options(session).seconds); },
     set_seconds},
    {"numSearchThreads",
     [](Session& session) { return std::to_string(session.engine.settings().threads); },
     [](Session& session, const std::string& word) {
       session.engine.settings().threads = static_cast<int>(parse_within(word, 1, 1024));
     }},
    {"ponderingEnabled", [](Session& session) { return fmt::to_string(session.options.ponder); },
     [](Session& session, const std::string& word) {
       session.options.ponder = parse_switch(word);
     }},
    {"analysisWideRootNoise",
     [](Session& session) { return fmt::to_string(session.engine.settings().analysis_width); },
     [](Session& session, const std::string& word) {
       session.engine.settings().analysis_width = parse_within(word, 0, 5);
     }},
    {"playoutDoublingAdvantage",
     [](Session& session) { return fmt::to_string(play_options(session).playout_advantage); },
     set_playout_advantage},
};

const Parameter& parameter_named(const std::string& name) {
  const auto* found = std::ranges::find(kParameters, name, &Parameter::name);
  if (found == std::end(kParameters)) throw Error("unknown parameter '{}'", name);
  return *found;
}

std::string get_parameter(Session& session, Arguments arguments) {
  return parameter_named(arguments[0]).get(session);
}

std::string set_parameter(Session& session, Arguments arguments) {
  parameter_named(arguments[0]).set(session, arguments[1]);
  return "";
}

std::string list_parameters(Session& /*session*/, Arguments /*arguments*/) {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : kParameters) names.push_back(parameter.name);
  return fmt::to_string(fmt::join(names, " "));
}

std::string clear_cache(Session& session, Arguments /*arguments*/) {
  session.engine.forget();
  return "";
}

constexpr GtpCommand kSettingCommands[] = {
    {"kata-get-rules", 0, 0, get_rules},         {"kata-set-rules", 1, kAnyNumber, set_rules},
    {"kata-set-rule", 2, 2, set_one_rule},       {"kgs-rules", 1, 2, kgs_rules},
    {"kata-get-param", 1, 1, get_parameter},     {"kata-set-param", 2, 2, set_parameter},
    {"kata-list-params", 0, 0, list_parameters}, {"clear_cache", 0, 0, clear_cache},
};

}  // namespace

std::span<const GtpCommand> setting_commands() { return kSettingCommands; }

}  // namespace keima
