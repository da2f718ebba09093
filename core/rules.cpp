#include "core/rules.h"

#include <array>

#include "base/error.h"

namespace keima {
namespace {

struct RuleSet {
  std::string_view name;
  Rules rules;
};

constexpr std::array kRuleSets = {
    RuleSet{"cgos", {.ko = KoRule::positional}},
    RuleSet{"chinese", {.ko = KoRule::simple, .removes_dead_stones = true}},
    RuleSet{"tromp-taylor", {.ko = KoRule::positional, .suicide = true}},
};

}  // namespace

std::vector<std::string> rule_set_names() {
  std::vector<std::string> names;
  names.reserve(kRuleSets.size());
  for (const RuleSet& set : kRuleSets) names.emplace_back(set.name);
  return names;
}

Rules rules_named(std::string_view name) {
  for (const RuleSet& set : kRuleSets) {
    if (set.name == name) return set.rules;
  }
  throw Error("unknown rules '{}'", name);
}

}  // namespace keima
