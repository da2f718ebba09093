#include "core/rules_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "core/variants/atari_go.h"

namespace keima {
namespace {

// In the orders of their enumerations.
constexpr std::array<std::string_view, 3> kKoNames = {"SIMPLE", "POSITIONAL", "SITUATIONAL"};
constexpr std::array<std::string_view, 2> kScoringNames = {"AREA", "TERRITORY"};
constexpr std::array<std::string_view, 3> kTaxNames = {"NONE", "SEKI", "ALL"};
constexpr std::array<std::string_view, 3> kBonusNames = {"0", "N", "N-1"};
constexpr std::array<std::string_view, 4> kSwitchNames = {"false", "true", "0", "1"};

constexpr size_t kMaxTextBytes = 1000;

// The short form's keys, with the fields that they stand for.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kShortKeys = {{
    {"ko", "ko"},
    {"score", "scoring"},
    {"tax", "tax"},
    {"sui", "suicide"},
    {"button", "hasButton"},
    {"whb", "whiteHandicapBonus"},
    {"fpok", "friendlyPassOk"},
    {"cap", "firstCapture"},
}};

template <typename Enum>
Enum choose(std::span<const std::string_view> names, std::string_view field,
            std::string_view value) {
  const auto found = std::ranges::find(names, lower_case(value), lower_case);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw Error("the rule '{}' must be one of {}, not '{}'", field, fmt::join(names, ", "), value);
}

template <typename Enum>
std::string_view name_of(std::span<const std::string_view> names, Enum value) {
  return names[static_cast<size_t>(value)];
}

bool passes_in_friendship(const Rules& rules) {
  return rules.removes_dead_stones && !rules.counts_territory();
}

Rules parse_json(std::string_view text) {
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) throw Error("the rules are not valid JSON");
  Rules rules = rules_named("tromp-taylor");
  for (const auto& [field, value] : json.items())
    set_rule(rules, field, value.is_string() ? value.get<std::string>() : value.dump());
  return rules;
}

// Keys are in lower case, and their values are not.
Rules parse_short_form(std::string_view text) {
  constexpr std::string_view kLowerCase = "abcdefghijklmnopqrstuvwxyz";
  Rules rules = rules_named("tromp-taylor");
  while (!text.empty()) {
    const std::string_view key = text.substr(0, text.find_first_not_of(kLowerCase));
    text.remove_prefix(key.size());
    const std::string_view value = text.substr(0, text.find_first_of(kLowerCase));
    text.remove_prefix(value.size());
    const auto* known =
        std::ranges::find(kShortKeys, key, [](const auto& pair) { return pair.first; });
    set_rule(rules, known == kShortKeys.end() ? key : known->second, value);
  }
  return rules;
}

}  // namespace

Rules parse_rules(std::string_view text) {
  text = trim(text);
  if (text.size() > kMaxTextBytes) throw Error("the rules are over {} bytes long", kMaxTextBytes);
  if (text.starts_with('{')) return parse_json(text);
  if (text.starts_with("ko") && text.find("score") != std::string_view::npos)
    return parse_short_form(text);
  return rules_named(text);
}

void set_rule(Rules& rules, std::string_view field, std::string_view value) {
  const auto is_on = [&] { return choose<int>(kSwitchNames, field, value) % 2 == 1; };
  if (field == "ko") {
    rules.ko = choose<KoRule>(kKoNames, field, value);
  } else if (field == "scoring") {
    rules.scoring = choose<Scoring>(kScoringNames, field, value);
  } else if (field == "tax") {
    rules.tax = choose<Tax>(kTaxNames, field, value);
  } else if (field == "suicide") {
    rules.suicide = is_on();
  } else if (field == "whiteHandicapBonus") {
    rules.handicap_bonus = choose<HandicapBonus>(kBonusNames, field, value);
  } else if (field == "friendlyPassOk") {
    rules.removes_dead_stones = is_on();
  } else if (field == "firstCapture") {
    rules.variant = is_on() ? atari_go() : nullptr;
  } else if (field == "hasButton") {
    rules.has_button = is_on();
  } else {
    throw Error("unknown rule '{}'", field);
  }
  if (rules.has_button && rules.counts_territory())
    throw Error("the button is only for rules that count area");
  // To capture them would cost points.
  rules.removes_dead_stones |= rules.counts_territory();
}

std::string rules_json(const Rules& rules) {
  return fmt::format(
      R"({{{}"friendlyPassOk":{},"hasButton":{},"ko":"{}","scoring":"{}","suicide":{},"tax":"{}",)"
      R"("whiteHandicapBonus":"{}"}})",
      is_atari_go(rules) ? R"("firstCapture":true,)" : "", passes_in_friendship(rules),
      rules.has_button, name_of(kKoNames, rules.ko), name_of(kScoringNames, rules.scoring),
      rules.suicide, name_of(kTaxNames, rules.tax), name_of(kBonusNames, rules.handicap_bonus));
}

std::string rules_text(const Rules& rules) {
  for (const std::string& name : rule_set_names()) {
    if (rules_named(name) == rules) return name;
  }
  return fmt::format("ko{}score{}tax{}sui{:d}{}whb{}fpok{:d}{}", name_of(kKoNames, rules.ko),
                     name_of(kScoringNames, rules.scoring), name_of(kTaxNames, rules.tax),
                     rules.suicide, rules.has_button ? "button1" : "",
                     name_of(kBonusNames, rules.handicap_bonus), passes_in_friendship(rules),
                     is_atari_go(rules) ? "cap1" : "");
}

}  // namespace keima
