#pragma once

#include <set>
#include <string>

#include "selfplay/game_record.h"

namespace keima {

// Whose labels are among some games.
struct Teaching {
  std::set<std::string> teachers;
  bool knows_endings = true;  // Every one of them does.

  void note(const GameRecord& game) {
    if (game.labels.empty()) return;
    teachers.insert(game.networks.front());
    knows_endings &= game.teacher_knows_endings;
  }
};

}  // namespace keima
