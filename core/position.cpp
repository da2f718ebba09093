#include "core/position.h"

#include <algorithm>
#include <utility>

namespace keima {

Position::Position(Board start, Rules rules, float komi, Color to_move)
    : board_(start.shape()), rules_(rules), komi_(komi) {
  history_.reserve(4 * shape().area());
  set_board(std::move(start), to_move);
}

void Position::set_board(Board board, Color to_move) {
  for (const Color player : {Color::black, Color::white})
    placed_[static_cast<int>(player)] += board.stone_count(player) - board_.stone_count(player);
  board_ = std::move(board);
  white_has_begun_ |= board_.stone_count(Color::white) > 0;
  if (!white_has_begun_) handicap_ = board_.stone_count(Color::black);
  ko_cell_ = kNoCell;
  passes_ = 0;
  has_no_result_ = false;
  history_.assign(1, {board_.hash(), to_move, Move::pass()});
}

int Position::handicap_bonus() const {
  if (rules_.handicap_bonus == HandicapBonus::none || handicap() == 0) return 0;
  return handicap() - (rules_.handicap_bonus == HandicapBonus::each_but_one ? 1 : 0);
}

// Territory is area less a point for each stone played. Unless it follows a pass, the side to move
// has an even chance of playing one stone more than the other.
float Position::area_komi() const {
  const float komi = komi_ + static_cast<float>(handicap_bonus());
  if (!rules_.counts_territory()) return komi;
  const float last_stone =
      recent_move(0) == Move::pass() ? 0 : 0.5F * static_cast<float>(sign(to_move()));
  return komi + static_cast<float>(placed_[0] - placed_[1]) + last_stone;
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

bool Position::has_cycled_twice() const {
  const Situation& now = history_.back();
  int repeats = 0;
  for (int i = move_count(); i > 0 && !history_[i].last_move.is_pass(); --i)
    repeats += history_[i - 1].stones == now.stones && history_[i - 1].to_move == now.to_move;
  return repeats >= 2;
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
  const bool may_cycle = rules_.ko == KoRule::simple && !move.is_pass() &&
                         board_.has_ever_held(board_.cell(move), player);
  // Two White stones in a row show that a position is being entered, and no handicap.
  const bool follows_white =
      ko_player_ == Color::black && recent_move(0).value_or(Move::pass()) != Move::pass();
  if (player == Color::white && placed_[1] == 1 && follows_white && !move.is_pass() &&
      history_[0].stones == 0)
    handicap_ = 0;
  ko_cell_ = move.is_pass() ? kNoCell : board_.play(board_.cell(move), player);
  ko_player_ = opponent(player);
  passes_ = move.is_pass() ? passes_ + 1 : 0;
  history_.push_back({board_.hash(), opponent(player), move});
  has_no_result_ = may_cycle && has_cycled_twice();
  if (!move.is_pass()) ++placed_[static_cast<int>(player)];
  white_has_begun_ |= player == Color::white && !move.is_pass();
  if (!white_has_begun_) handicap_ = board_.stone_count(Color::black);
}

void Position::set_to_move(Color player) {
  if (player == to_move()) return;
  history_.back().to_move = player;
  // One player passing twice does not end the game.
  passes_ = 0;
}

bool Position::operator==(const Position& other) const {
  return shape() == other.shape() && rules_ == other.rules_ && komi_ == other.komi_ &&
         passes_ == other.passes_ && handicap_ == other.handicap_ && placed_ == other.placed_ &&
         history_ == other.history_;
}

}  // namespace keima
