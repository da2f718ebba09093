#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keima {

class Variant;

enum class KoRule : uint8_t { simple, positional, situational };
enum class Scoring : uint8_t { area, territory };
// With `seki`, eyes in seki score nothing. With `all`, each living group also pays two points.
enum class Tax : uint8_t { none, seki, all };
// The points that White gets for Black's handicap stones.
enum class HandicapBonus : uint8_t { none, each_stone, each_but_one };

struct Rules {
  KoRule ko = KoRule::positional;
  bool suicide = false;  // Of several stones. One stone's suicide changes nothing, and is illegal.
  bool removes_dead_stones = false;  // Otherwise every stone left at the end is alive.
  Scoring scoring = Scoring::area;
  Tax tax = Tax::none;
  HandicapBonus handicap_bonus = HandicapBonus::none;
  const Variant* variant = nullptr;  // Its state at the start of a game. Null for plain Go.
  // Button Go. The first pass takes half a point, and does not count towards ending the game.
  bool has_button = false;

  bool counts_territory() const { return scoring == Scoring::territory; }

  bool operator==(const Rules&) const = default;
};

constexpr float kButtonPoints = 0.5F;
// Far more than any board is worth.
constexpr double kMaxKomi = 1000;

// What people play with, in an even game or one that starts with stones.
float usual_komi(const Rules& rules, bool has_handicap);

std::vector<std::string> rule_set_names();
// One of those names, from itself or an alias, in any case and with any punctuation.
std::optional<std::string> rule_set_name(std::string_view text);
// Throws for an unknown name.
Rules rules_named(std::string_view name);

}  // namespace keima
