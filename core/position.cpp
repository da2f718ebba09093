#include "core/position.h"

#include <algorithm>
#include <utility>

namespace keima {

Position::Position(Board start, Rules rules, float komi, Color to_move)
    : board_(std::move(start)), rules_(rules), komi_(komi) {
  history_.reserve(4 * shape().area());
  history_.push_back({board_.hash(), to_move, Move::pass()});
}

std::optional<Move> Position::recent_move(int age) const {
  if (age >= move_count()) return std::nullopt;
  return history_[move_count() - age].last_move;
}

bool Position::is_forbidden_suicide(Cell cell) const {
  if (!board_.is_suicide(cell, to_move())) return false;
  const auto is_ours = [&](Cell next) { return board_.at(next) == to_move(); };
  return !rules_.suicide || std::ranges::none_of(board_.neighbours(cell), is_ours);
}

bool Position::repeats_position(Cell cell) const {
  const Color player = to_move();
  // A stone that stays can repeat a position only where such a stone has stood before.
  if (!board_.has_ever_held(cell, player) && !(rules_.suicide && board_.is_suicide(cell, player))) {
    return false;
  }
  const uint64_t stones = board_.hash_after(cell, player);
  return std::ranges::any_of(history_, [&](const Situation& past) {
    return past.stones == stones && (rules_.ko == KoRule::positional || past.to_move != player);
  });
}

Legality Position::legality(Move move) const {
  if (move.is_pass()) return Legality::legal;
  if (!shape().contains(move)) return Legality::off_board;
  const Cell cell = board_.cell(move);
  if (board_.at(cell) != Color::empty) return Legality::occupied;
  if (is_forbidden_suicide(cell)) return Legality::suicide;
  if (is_ko_recapture(cell)) return Legality::ko;
  return is_ko_banned(cell) ? Legality::superko : Legality::legal;
}

void Position::legal_moves(std::vector<Move>& moves) const {
  moves.clear();
  board_.for_each_point([&](Move move, Cell cell) {
    if (board_.at(cell) == Color::empty && !is_forbidden_suicide(cell) && !is_ko_banned(cell)) {
      moves.push_back(move);
    }
  });
  moves.push_back(Move::pass());
}

void Position::play(Move move) {
  const Color player = to_move();
  ko_cell_ = move.is_pass() ? kNoCell : board_.play(board_.cell(move), player);
  ko_player_ = opponent(player);
  passes_ = move.is_pass() ? passes_ + 1 : 0;
  history_.push_back({board_.hash(), opponent(player), move});
}

void Position::set_to_move(Color player) {
  if (player == to_move()) return;
  history_.back().to_move = player;
  // One player passing twice does not end the game.
  passes_ = 0;
}

bool Position::operator==(const Position& other) const {
  return shape() == other.shape() && rules_ == other.rules_ && komi_ == other.komi_ &&
         passes_ == other.passes_ && history_ == other.history_;
}

}  // namespace keima
