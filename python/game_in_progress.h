#pragma once

#include <optional>
#include <string>

#include "core/position.h"
#include "records/sgf/game.h"

namespace keima::python {

// A position with the record that leads to it, so that moves can be taken back and saved.
class GameInProgress {
 public:
  // Takes illegal moves as replay_as_recorded does.
  explicit GameInProgress(SgfGame game);

  const SgfGame& game() const { return game_; }
  const Position& position() const { return position_; }

  // These throw a UsageError, and then change nothing.
  Move vertex(const std::string& text) const;
  void play(Move move, Color player);
  Move undo();

 private:
  SgfGame game_;
  Position position_;
  std::vector<Color> due_to_move_;  // Before each call of `play`, which may be out of turn.
};

}  // namespace keima::python
