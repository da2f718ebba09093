#include "core/position.h"

#include <algorithm>
#include <utility>

#include "core/cell_map.h"

namespace keima {
namespace {

uint8_t capturing_sides(const Board& board, Cell cell, Color player) {
  const std::array<Cell, 4> around = board.neighbours(cell);
  uint8_t sides = 0;
  for (int side = 0; side < 4; ++side) {
    if (board.at(around[side]) == opponent(player) && board.liberties(around[side]) == 1)
      sides |= 1 << side;
  }
  return sides;
}

bool same_state(const Variant* a, const Variant* b) {
  return a == b || (a != nullptr && b != nullptr && a->equals(*b));
}

}  // namespace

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
  passes_ = 0;
  has_no_result_ = false;
  if (rules_.variant != nullptr) variant_ = unowned(rules_.variant);
  ko_start_ = 0;
  history_.clear();
  seen_.reset();
  remember({board_.hash(), to_move});
}

void Position::set_rules(Rules rules, float komi) {
  if (rules.variant != rules_.variant) variant_ = unowned(rules.variant);
  rules_ = rules;
  komi_ = komi;
}

void Position::remember(const Situation& situation) {
  history_.push_back(situation);
  for (const size_t bit : seen_bits(situation.stones)) seen_[bit] = true;
}

int Position::handicap_bonus() const {
  if (rules_.handicap_bonus == HandicapBonus::none || handicap() == 0) return 0;
  return handicap() - (rules_.handicap_bonus == HandicapBonus::each_but_one ? 1 : 0);
}

float Position::button_points(Color player) const {
  const Color holder = is_button_available() ? to_move() : button_taker_;
  return rules_.has_button && holder == player ? kButtonPoints : 0;
}

// Territory is area less a point for each stone played.
float Position::effective_komi() const {
  const int stones = rules_.counts_territory() ? placed_[0] - placed_[1] : 0;
  const bool counts_button = rules_.has_button && !is_button_available();
  const float button = counts_button ? kButtonPoints * static_cast<float>(sign(button_taker_)) : 0;
  return komi_ + static_cast<float>(handicap_bonus() + stones) - button;
}

// Unless it follows a pass, the side to move has an even chance of playing one stone more than the
// other.
float Position::area_komi() const {
  if (!rules_.counts_territory() || recent_move(0) == Move::pass()) return effective_komi();
  return effective_komi() + 0.5F * static_cast<float>(sign(to_move()));
}

Cell Position::past_ko(int age) const {
  return age < move_count() && past_player(age) != past_player(age + 1) ? past(age).ko_cell
                                                                        : kNoCell;
}

// A chain that was taken had no liberty, so it is the whole of the empty region that it left.
Board Position::board_before(const Board& board, int age) const {
  const Situation& situation = past(age);
  if (situation.last_move.is_pass()) return board;
  Owners stones(board, Color::edge);
  board.for_each_point([&](Move, Cell cell) { stones[cell] = board.at(cell); });
  const auto put_back = [&](Cell start, Color owner) {
    const auto enter = [&](Cell cell) {
      if (stones[cell] != Color::empty) return false;
      stones[cell] = owner;
      return true;
    };
    if (enter(start)) flood(board, start, enter, [](Cell) {});
  };
  const Cell played = board.cell(situation.last_move);
  const Color player = past_player(age + 1);
  put_back(played, player);  // After a suicide.
  for (int side = 0; side < 4; ++side) {
    if ((situation.captures >> side & 1) != 0)
      put_back(board.neighbours(played)[side], opponent(player));
  }
  Board before(board.shape());
  board.for_each_point([&](Move, Cell cell) {
    if (cell != played && stones[cell] != Color::empty) before.play(cell, stones[cell]);
  });
  return before;
}

bool Position::is_forbidden_suicide(Cell cell) const {
  if (!board_.is_suicide(cell, to_move())) return false;
  const auto is_ours = [&](Cell next) { return board_.at(next) == to_move(); };
  return !rules_.suicide || std::ranges::none_of(board_.neighbours(cell), is_ours);
}

bool Position::repeats_position(Cell cell) const {
  const Color player = to_move();
  // A stone that stays can repeat a position only where such a stone has stood before.
  if (!board_.ever_held(player).has(cell) && !(rules_.suicide && board_.is_suicide(cell, player))) {
    return false;
  }
  const uint64_t stones = board_.hash_after(cell, player);
  int seen = 1;
  for (const size_t bit : seen_bits(stones)) seen &= static_cast<int>(seen_[bit]);
  if (seen == 0) return false;
  return std::any_of(history_.rbegin(), history_.rend() - ko_start_, [&](const Situation& past) {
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
  if (variant_ ? !variant_->allows(*this, move) : !move.is_point() && !move.is_pass())
    return Legality::against_variant;
  if (!move.is_point()) return Legality::legal;
  if (!shape().contains(move)) return Legality::off_board;
  const Cell cell = board_.cell(move);
  if (board_.at(cell) != Color::empty) return Legality::occupied;
  if (is_forbidden_suicide(cell)) return Legality::suicide;
  if (is_ko_recapture(cell)) return Legality::ko;
  return is_ko_banned(cell) ? Legality::superko : Legality::legal;
}

template <typename Set>
Set Position::ko_bans_among(const Set& empty) const {
  const Cell ko = history_.back().ko_cell;
  Set bans = ko != kNoCell && is_ko_recapture(ko) ? Set::only(ko) : Set();
  if (rules_.ko == KoRule::simple) return bans;
  Set suspects = empty & Set(board_.ever_held(to_move()));
  if (rules_.suicide) suspects = suspects | (empty - empty.around(board_.stride()));
  suspects.for_each([&](Cell cell) {
    if (repeats_position(cell)) bans.add(cell);
  });
  return bans;
}

CellSet Position::ko_bans() const {
  return with_words_for(board_.cell_count(), [&]<int kWords>() {
    return CellSet(ko_bans_among(CellBits<kWords>(board_.empty_points())));
  });
}

void Position::legal_moves(std::vector<Move>& moves) const {
  moves.resize(shape().area());
  Move* end = moves.data();
  with_words_for(board_.cell_count(), [&]<int kWords>() {
    const CellBits<kWords> empty(board_.empty_points());
    CellBits<kWords> legal = empty - ko_bans_among(empty);
    (legal - empty.around(board_.stride())).for_each([&](Cell cell) {
      if (is_forbidden_suicide(cell)) legal.remove(cell);
    });
    legal.for_each([&](Cell cell) { *end++ = board_.move(cell); });
  });
  moves.resize(end - moves.data());
  if (const std::optional<Move> pass =
          variant_ ? variant_->pass_move(!moves.empty()) : Move::pass())
    moves.push_back(*pass);
}

void Position::play_variant(Move move) {
  Variant::Step step = variant_->play(*this, move);
  if (step.returns_prisoner) --placed_[static_cast<int>(opponent(to_move()))];
  play_go(move, step.to_move);
  if (step.state) variant_ = std::move(step.state);
  if (step.ends_game) passes_ = 2;
}

// If White's first two stones come in a row, a client is entering a position stone by stone, and
// Black's stones before them were no handicap.
bool Position::shows_no_handicap(Move move) const {
  return placed_[1] == 1 && to_move() == Color::white && ko_player_ == Color::black &&
         !move.is_pass() && recent_move(0).value_or(Move::pass()) != Move::pass() &&
         history_[0].stones == 0;
}

void Position::play_go(Move played, Color next_player) {
  const Color player = to_move();
  const Move move = played.is_point() ? played : Move::pass();
  const bool may_cycle = rules_.ko == KoRule::simple && !move.is_pass() &&
                         board_.ever_held(player).has(board_.cell(move));
  if (shows_no_handicap(move)) handicap_ = 0;
  Situation next{.to_move = next_player, .last_move = move};
  if (!move.is_pass()) {
    next.captures = capturing_sides(board_, board_.cell(move), player);
    next.ko_cell = static_cast<int16_t>(board_.play(board_.cell(move), player));
  }
  next.stones = board_.hash();
  ko_player_ = opponent(player);
  passes_ = played.is_pass() ? passes_ + 1 : 0;
  if (played.is_pass() && is_button_available()) {
    button_taker_ = player;
    ko_start_ = move_count() + 1;
    passes_ = 0;
  }
  remember(next);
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
         button_taker_ == other.button_taker_ && same_state(variant(), other.variant()) &&
         history_ == other.history_;
}

}  // namespace keima
