#pragma once

#include <set>
#include <string>

#include "selfplay/game_record.h"

namespace keima {

// Whose labels are among some games.
struct Teaching {
  std::set<std::string> teachers;
  bool has_other_games = false;

  bool is_all_labels() const { return !teachers.empty() && !has_other_games; }

  void note(const GameRecord& game) {
    has_other_games |= game.labels.empty();
    if (game.labels.empty()) return;
    teachers.insert(game.networks.front());
  }
};

}  // namespace keima
