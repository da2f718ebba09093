#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "core/rules_text.h"
#include "records/sgf/cleaning.h"
#include "records/sgf/reader.h"
#include "records/sgf/writer.h"

namespace keima {
namespace sgf_target {

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

inline Position end_of(const SgfGame& game) {
  std::vector<std::string> warnings;
  return replay_as_recorded(game, parse_rules(game.rules.empty() ? "cgos" : game.rules), &warnings);
}

inline void require_same_game(const std::string& text, const SgfGame& game, const Position& end) {
  require(to_utf8(text) == text, "what was written is not UTF-8");
  const std::vector<SgfGame> reread = parse_sgf(text);
  require(reread.size() == 1, "one game was written, and another number read");
  const SgfGame& copy = reread.front();
  require(copy.komi == game.komi && copy.states_komi == game.states_komi, "the komi has changed");
  require(copy.moves.size() == game.moves.size(), "the number of moves has changed");
  const Position copy_end = end_of(copy);
  require(copy_end.board().hash() == end.board().hash(), "the stones have changed");
  require(copy_end.to_move() == end.to_move(), "the player to move has changed");
}

inline void exercise_tree(const SgfTree& tree) {
  const std::string clean = sgf_text(cleaned(tree));
  SgfGame game = read_main_line(tree);
  const Position end = end_of(game);
  try {
    require_same_game(clean, game, end);
    require_same_game(sgf_text(game), game, end);
    truncate(game, game.moves.size() / 2);
    require_same_game(sgf_text(game), game, end_of(game));
  } catch (const Error& error) {
    // Splitting nodes and adding a header can take a game over a limit.
    const std::string_view message = error.what();
    require(message.find("the limit is") != std::string_view::npos, error.what());
  }
}

}  // namespace sgf_target

// Parses, replays, writes and reads again. A refusal of the bytes is fine, but what Keima wrote
// must read back as the same game, or this throws std::logic_error.
inline void exercise_sgf(std::string_view bytes) {
  try {
    parse_sgf_trees(bytes, sgf_target::exercise_tree);
  } catch (const Error&) {
    return;
  }
}

}  // namespace keima
