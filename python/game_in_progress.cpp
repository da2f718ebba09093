#include "python/game_in_progress.h"

#include "base/error.h"
#include "core/notation.h"

namespace keima::python {

GameInProgress::GameInProgress(SgfGame game)
    : game_(std::move(game)), position_(replay_as_recorded(game_, rules_of(game_))) {}

Move GameInProgress::vertex(const std::string& text) const {
  const std::optional<Move> move = parse_vertex(text, game_.shape);
  if (!move) {
    throw UsageError("'{}' is neither pass nor a vertex of a {}x{} board", text, game_.shape.width,
                     game_.shape.height);
  }
  return *move;
}

void GameInProgress::play(Move move, Color player) {
  std::optional<Position> out_of_turn;
  if (player != position_.to_move()) out_of_turn.emplace(position_).set_to_move(player);
  const Legality legality = (out_of_turn ? *out_of_turn : position_).legality(move);
  if (legality != Legality::legal)
    throw UsageError("{} {}", vertex_text(move, game_.shape), fault_text(legality));

  due_to_move_.push_back(position_.to_move());
  position_.set_to_move(player);
  position_.play(move);
  game_.moves.push_back({.turn = {player, move}, .edits = std::exchange(game_.final_edits, {})});
  game_.final_player.reset();
  game_.result.clear();
}

Move GameInProgress::undo() {
  if (game_.moves.empty()) throw UsageError("there is no move to undo");
  const auto [player, move] = game_.moves.back().turn;
  const Color due = due_to_move_.empty() ? player : due_to_move_.back();
  if (!due_to_move_.empty()) due_to_move_.pop_back();

  truncate(game_, game_.moves.size() - 1);
  // The record names the side to move only where its moves do not.
  game_.final_player.reset();
  position_ = replay_as_recorded(game_, rules_of(game_));
  if (position_.to_move() != due) {
    game_.final_player = due;
    position_.set_to_move(due);
  }
  return move;
}

}  // namespace keima::python
