#include "core/game_spec.h"

#include <fmt/format.h>

#include "core/notation.h"

namespace keima {

void GameSpec::declare(Options& options) {
  const auto set_shape = [this](std::string_view text) {
    const std::optional<Shape> given = parse_shape(text);
    shape = given.value_or(shape);
    return given.has_value();
  };
  options.add({.key = "game.size",
               .allowed = fmt::format("a whole number from {} to {}, or a rectangle such as 7x5",
                                      kMinSize, kMaxSize),
               .help = "The board size",
               .is_text = true,
               .get = [this] { return size_text(shape); },
               .set = set_shape});
  options.add_choice("game.rules", rules, rule_set_names(), rule_set_name, "The rules");
  options.add("game.komi", komi, -kMaxKomi, kMaxKomi, "The komi, or its mean in self-play");
}

}  // namespace keima
