#pragma once

#include <string>

#include "base/options.h"
#include "core/position.h"

namespace keima {

// Which game is played: the settings of the section [game].
struct GameSpec {
  Shape shape = {9, 9};
  std::string rules = "cgos";  // The name of a rule set.
  double komi = 7;

  void declare(Options& options);
  // Null for plain Go.
  const Variant* variant() const { return rules_named(rules).variant; }
  Position empty_position() const { return {shape, rules_named(rules), static_cast<float>(komi)}; }
};

}  // namespace keima
