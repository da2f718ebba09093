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
  std::string (*get)(const PlayerSettings&);
  void (*set)(PlayerSettings&, const std::string&);
};

std::string get_visits(const PlayerSettings& settings) { return limit_text(settings.play.visits); }

void set_visits(PlayerSettings& settings, const std::string& word) {
  settings.play.visits = std::floor(parse_limit(word, 1));
  settings.clock_lifts_visits = false;
}

constexpr Parameter kParameters[] = {
    {"maxVisits", get_visits, set_visits},
    {"maxPlayouts", get_visits, set_visits},
    {"maxTime", [](const PlayerSettings& all) { return limit_text(all.play.seconds); },
     [](PlayerSettings& all, const std::string& word) {
       all.play.seconds = parse_limit(word, 0);
       if (all.clock_lifts_visits)
         all.play.visits = all.play.seconds == kNoLimit ? PlayOptions().visits : kNoLimit;
     }},
    {"numSearchThreads", [](const PlayerSettings& all) { return std::to_string(all.threads); },
     [](PlayerSettings& all, const std::string& word) {
       all.threads = static_cast<int>(parse_within(word, 1, 1024));
     }},
    {"ponderingEnabled", [](const PlayerSettings& all) { return fmt::to_string(all.gtp.ponder); },
     [](PlayerSettings& all, const std::string& word) { all.gtp.ponder = parse_switch(word); }},
    {"analysisWideRootNoise",
     [](const PlayerSettings& all) { return fmt::to_string(all.analysis_width); },
     [](PlayerSettings& all, const std::string& word) {
       all.analysis_width = parse_within(word, 0, 5);
     }},
    {"playoutDoublingAdvantage",
     [](const PlayerSettings& all) { return fmt::to_string(all.play.playout_advantage); },
     [](PlayerSettings& all, const std::string& word) {
       const double advantage = parse_within(word, -kMaxPlayoutAdvantage, kMaxPlayoutAdvantage);
       if (advantage != 0 && !all.takes_playout_advantage)
         throw Error("this network has no playoutDoublingAdvantage but 0");
       all.play.playout_advantage = advantage;
     }},
};

const Parameter& parameter_named(const std::string& name) {
  const auto* found = std::ranges::find(kParameters, name, &Parameter::name);
  if (found == std::end(kParameters)) throw Error("unknown parameter '{}'", name);
  return *found;
}

std::string get_parameter(Session& session, Arguments arguments) {
  return parameter_named(arguments[0]).get(session.engine.settings());
}

std::string set_parameter(Session& session, Arguments arguments) {
  parameter_named(arguments[0]).set(session.engine.settings(), arguments[1]);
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
