#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace keima {

enum class KoRule : uint8_t { simple, positional, situational };

// Every rule set counts area.
struct Rules {
  KoRule ko = KoRule::positional;
  bool suicide = false;  // Of several stones. One stone's suicide changes nothing, and is illegal.
  bool removes_dead_stones = false;  // Otherwise every stone left at the end is alive.

  bool operator==(const Rules&) const = default;
};

// Far more than any board is worth.
constexpr double kMaxKomi = 1000;

std::vector<std::string> rule_set_names();
// Throws for an unknown name.
Rules rules_named(std::string_view name);

}  // namespace keima
