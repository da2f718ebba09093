#pragma once

#include <array>
#include <optional>

#include "base/os/files.h"
#include "records/sgf/game.h"

namespace keima {

// Keeps a file for each game in which the engine has moved, and rewrites it as the game goes on.
class GameSaver {
 public:
  // With no folder it does nothing. Throws if the folder cannot be made.
  explicit GameSaver(std::optional<Path> folder);

  void start_new_game();
  void note_player(Color color, const std::string& name) { names_[static_cast<int>(color)] = name; }
  bool is_saving() const { return folder_ && !(names_[0].empty() && names_[1].empty()); }
  // A failure gives a warning, since the game must go on.
  void save(SgfGame record);
  // Throws the first such failure.
  void throw_if_failed() const;

 private:
  bool was_changed() const;

  std::optional<Path> folder_;
  std::optional<Path> file_;
  std::array<std::string, 2> names_;
  std::string date_;
  std::string last_text_;
  std::string saved_text_;  // The last that was written without a failure.
  std::string failure_;
};

}  // namespace keima
