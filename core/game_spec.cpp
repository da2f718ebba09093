#include "core/game_spec.h"

namespace keima {

void GameSpec::declare(Options& options) {
  options.add("game.size", shape.width, kMinSize, kMaxSize, "The board size");
  options.after_setting_last([this] { shape.height = shape.width; });
  options.add_choice("game.rules", rules, rule_set_names(), rule_set_name, "The rules");
  options.add("game.komi", komi, -kMaxKomi, kMaxKomi, "The komi, or its mean in self-play");
}

}  // namespace keima
