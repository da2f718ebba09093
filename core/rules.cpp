#include "core/rules.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "core/variants/atari_go.h"

namespace keima {
namespace {

struct RuleSet {
  std::string_view name;
  std::string_view aliases;
  Rules rules;
};

constexpr Rules kJapanese = {KoRule::simple, false, true, Scoring::territory, Tax::seki};

constexpr Rules area(KoRule ko, bool suicide, HandicapBonus bonus, Tax tax = Tax::none) {
  return {ko, suicide, true, Scoring::area, tax, bonus};
}

constexpr Rules with_button(Rules rules) {
  rules.has_button = true;
  return rules;
}

constexpr Rules kAga = area(KoRule::situational, false, HandicapBonus::each_but_one);

// Clients take a name to mean what it does in KataGo.
const auto& rule_sets() {
  static const std::array sets = {
      RuleSet{"cgos", "", {.ko = KoRule::positional}},
      RuleSet{"chinese", "cn china", area(KoRule::simple, false, HandicapBonus::each_stone)},
      RuleSet{"chinese-ogs", "chinese-kgs",
              area(KoRule::positional, false, HandicapBonus::each_stone)},
      RuleSet{"japanese", "jp jpn japan", kJapanese},
      RuleSet{"korean", "ko kr korea", kJapanese},
      RuleSet{"aga", "bga french", kAga},
      RuleSet{"aga-button", "", with_button(kAga)},
      RuleSet{"new-zealand", "nz", area(KoRule::situational, true, HandicapBonus::none)},
      RuleSet{"ing", "goe", area(KoRule::positional, true, HandicapBonus::none)},
      RuleSet{"tromp-taylor", "tt", {.ko = KoRule::positional, .suicide = true}},
      RuleSet{"stone-scoring", "stone ancient-area",
              area(KoRule::simple, false, HandicapBonus::none, Tax::all)},
      RuleSet{"atari-go", "atari capture-go first-capture", {.variant = atari_go()}},
  };
  return sets;
}

std::string letters(std::string_view text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [](char c) { return c == ' ' || c == '-' || c == '_' || c == '/'; });
  return kept;
}

const RuleSet* find_rule_set(std::string_view text) {
  const std::string wanted = letters(text);
  for (const RuleSet& set : rule_sets()) {
    std::vector<std::string> names = split_words(set.aliases);
    names.emplace_back(set.name);
    if (std::ranges::count(names, wanted, letters) > 0) return &set;
  }
  return nullptr;
}

}  // namespace

float usual_komi(const Rules& rules, bool has_handicap) {
  if (has_handicap) return 0.5F;
  if (const auto own = rules.variant ? rules.variant->usual_komi() : std::nullopt) return *own;
  if (rules.has_button) return 7;
  return rules.counts_territory() ? 6.5F : 7.5F;
}

std::vector<std::string> rule_set_names() {
  std::vector<std::string> names;
  names.reserve(rule_sets().size());
  for (const RuleSet& set : rule_sets()) names.emplace_back(set.name);
  return names;
}

std::optional<std::string> rule_set_name(std::string_view text) {
  const RuleSet* set = find_rule_set(text);
  return set == nullptr ? std::nullopt : std::optional<std::string>(set->name);
}

Rules rules_named(std::string_view name) {
  if (const RuleSet* set = find_rule_set(name)) return set->rules;
  throw Error("unknown rules '{}'{}", name, suggestion(name, rule_set_names()));
}

}  // namespace keima
