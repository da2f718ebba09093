#include "engine/ending/rollouts.h"

#include <algorithm>
#include <utility>

#include "core/scoring.h"
#include "engine/ending/shapes.h"

namespace keima {
namespace {

constexpr int kMovesPerPoint = 3;
constexpr int kLargestDeadShape = 6;
constexpr double kReflexChance = 0.9;
constexpr double kLibertyFightChance = 0.5;

// A few cells, on the stack.
class FewCells {
 public:
  const Cell* begin() const { return cells_.data(); }
  const Cell* end() const { return begin() + size_; }
  int size() const { return size_; }
  Cell operator[](int index) const { return cells_[index]; }
  bool has(Cell cell) const { return std::find(begin(), end(), cell) != end(); }
  void add(Cell cell) { cells_[size_++] = cell; }
  Cell any(Random& random) const { return size_ == 0 ? kNoCell : cells_[random.below(size_)]; }

 private:
  std::array<Cell, 4 * kLargestDeadShape> cells_;
  int size_ = 0;
};

// The point that decides whether these points make one eye or two, if there is one. It is the one
// with the most neighbours among them, where at most one other point is out of its reach.
Cell vital_point(const Board& board, const FewCells& shape) {
  const auto links = [&](Cell cell) {
    return std::ranges::count_if(board.neighbours(cell),
                                 [&](Cell next) { return shape.has(next); });
  };
  const Cell centre = *std::ranges::max_element(shape, {}, links);
  const auto beyond = shape.size() - 1 - links(centre);
  if (beyond == 0) return centre;
  const auto in_square = [&](Cell cell) { return links(cell) >= 2; };
  return beyond == 1 && std::ranges::count_if(shape, in_square) == 4 ? centre : kNoCell;
}

// Only a shape that cannot make two eyes is worth sacrificing.
bool is_pointless_self_atari(const Board& board, Cell cell, Color player) {
  if (board.liberties_after(cell, player) > 1) return false;
  if (board.is_last_liberty(cell, opponent(player))) return false;
  FewCells chain;
  chain.add(cell);
  for (const Cell next : board.neighbours(cell)) {
    if (board.at(next) != player || chain.has(next)) continue;
    if (chain.size() + board.chain_size(next) > kLargestDeadShape) return true;
    board.for_each_stone(next, [&](Cell stone) { chain.add(stone); });
  }
  // A chain whose last liberty is its own eye is a side of a seki, and no stuffing in an eye.
  const auto is_own_eye = [&](Cell point) {
    return point != cell && board.at(point) == Color::empty &&
           std::ranges::all_of(board.neighbours(point), [&](Cell next) {
             return board.at(next) == Color::edge || chain.has(next);
           });
  };
  for (const Cell stone : chain) {
    if (chain.size() > 1 && std::ranges::any_of(board.neighbours(stone), is_own_eye)) return true;
  }
  return vital_point(board, chain) == kNoCell;
}

// Of a chain that has one or two.
FewCells few_liberties(const Board& board, Cell stone) {
  FewCells liberties;
  board.for_each_stone(stone, [&](Cell each) {
    for (const Cell next : board.neighbours(each)) {
      if (board.at(next) == Color::empty && !liberties.has(next)) liberties.add(next);
    }
  });
  return liberties;
}

// The empty region at `start`, if it is small and has only that colour's stones around it.
FewCells eye_space(const Board& board, Cell start, Color owner) {
  FewCells space;
  space.add(start);
  for (int i = 0; i < space.size(); ++i) {
    for (const Cell next : board.neighbours(space[i])) {
      if (board.at(next) == opponent(owner) || space.size() > kLargestDeadShape) return {};
      if (board.at(next) == Color::empty && !space.has(next)) space.add(next);
    }
  }
  return space;
}

// About how many liberties a chain with two gains by extending to one of them.
int room_at(const Board& board, Cell cell, Cell stone) {
  int room = 0;
  for (const Cell next : board.neighbours(cell)) {
    if (board.at(next) == Color::empty)
      room += board.touches_chain(next, board.chain(stone)) ? 0 : 1;
    if (board.at(next) == board.at(stone) && board.chain(next) != board.chain(stone))
      room += board.liberties(next) - 1;
  }
  return room;
}

}  // namespace

Rollout::Rollout(const Board& board, const CellSet& region, Random& random)
    : start_(board), board_(board), start_region_(region), region_(region), random_(random) {}

void Rollout::restart(Color first) {
  board_ = start_;
  region_ = start_region_;
  player_ = first;
  ko_ = kNoCell;
  moves_.clear();
  has_captured_ = true;
}

bool Rollout::is_legal(Cell cell) const {
  return cell != ko_ && board_.at(cell) == Color::empty && !board_.is_suicide(cell, player_);
}

bool Rollout::is_sensible(Cell cell) const {
  return is_legal(cell) && !board_.is_true_eye(cell, player_) &&
         !is_pointless_self_atari(board_, cell, player_);
}

bool Rollout::is_safe(Cell cell) const {
  return is_legal(cell) && !board_.is_true_eye(cell, player_) &&
         board_.liberties_after(cell, player_) > 1;
}

void Rollout::play(Cell cell) {
  const int stones = board_.stone_count(opponent(player_));
  ko_ = cell == kNoCell ? kNoCell : board_.play(cell, player_);
  player_ = opponent(player_);
  has_captured_ |= board_.stone_count(player_) < stones;
  moves_.push_back(cell);
  if (cell == kNoCell) return;
  for (const Cell next : board_.neighbours(cell)) {
    if (board_.at(next) != Color::empty || region_.has(next)) continue;
    region_.add(next);
    empties_.push_back(next);
  }
}

void Rollout::finish() {
  const int most_moves = kMovesPerPoint * region_.count();
  for (int moves = 0, passes = 0; passes < 2 && moves < most_moves; ++moves) {
    Cell cell = reflex();
    if (cell == kNoCell) cell = any_move();
    play(cell);
    passes = cell == kNoCell ? passes + 1 : 0;
  }
}

// By capturing a neighbour, or else by extending.
Cell Rollout::rescue(Cell stone) const {
  Cell capture = kNoCell;
  board_.for_each_stone(stone, [&](Cell each) {
    for (const Cell next : board_.neighbours(each)) {
      if (capture != kNoCell || board_.at(next) != opponent(player_) || board_.liberties(next) > 1)
        continue;
      if (const Cell cell = few_liberties(board_, next)[0]; is_legal(cell)) capture = cell;
    }
  });
  if (capture != kNoCell) return capture;
  const Cell extension = few_liberties(board_, stone)[0];
  return is_safe(extension) ? extension : kNoCell;
}

Cell Rollout::answer_to_atari(Cell last) const {
  for (const Cell next : board_.neighbours(last)) {
    if (board_.at(next) != player_ || board_.liberties(next) > 1) continue;
    if (const Cell answer = rescue(next); answer != kNoCell) return answer;
  }
  if (board_.liberties(last) > 1) return kNoCell;
  const Cell capture = few_liberties(board_, last)[0];
  return is_legal(capture) ? capture : kNoCell;
}

// Takes the liberty at which a chain with two would gain more, whoever's it is.
Cell Rollout::liberty_fight(Cell last) {
  FewCells moves;
  const auto consider = [&](Cell stone) {
    if (board_.liberties(stone) != 2) return;
    const FewCells both = few_liberties(board_, stone);
    for (int i = 0; i < 2; ++i) {
      const bool works = board_.at(stone) == player_ ? room_at(board_, both[i], stone) >= 2
                                                     : room_at(board_, both[1 - i], stone) <= 1;
      if (works && is_safe(both[i])) moves.add(both[i]);
    }
  };
  consider(last);
  for (const Cell chain : board_.adjacent_chains(last)) {
    if (board_.at(chain) == player_) consider(chain);
  }
  return moves.any(random_);
}

Cell Rollout::eye_stealing(Cell last) const {
  for (const Cell next : board_.neighbours(last)) {
    if (board_.at(next) != Color::empty) continue;
    const FewCells space = eye_space(board_, next, opponent(player_));
    const Cell vital = space.size() >= 3 ? vital_point(board_, space) : kNoCell;
    if (is_sensible(vital)) return vital;
  }
  return kNoCell;
}

Cell Rollout::shape_move(Cell last) {
  FewCells moves;
  const int row = board_.stride();
  for (const int step : {-row - 1, -row, -row + 1, -1, 1, row - 1, row, row + 1}) {
    const Cell cell = last + step;
    if (board_.at(cell) == Color::empty && region_.has(cell) && is_urgent_shape(board_, cell) &&
        is_safe(cell))
      moves.add(cell);
  }
  return moves.any(random_);
}

Cell Rollout::reflex() {
  const Cell last = moves_.empty() ? kNoCell : moves_.back();
  if (!board_.has_stone(last) || !random_.chance(kReflexChance)) return kNoCell;
  Cell cell = answer_to_atari(last);
  if (cell == kNoCell) cell = eye_stealing(last);
  if (cell == kNoCell && random_.chance(kLibertyFightChance)) cell = liberty_fight(last);
  return cell == kNoCell ? shape_move(last) : cell;
}

// Inside a small space of its own, only a move that divides the space does no harm.
bool Rollout::spoils_eyes(Cell cell) const {
  const auto is_open = [&](Cell next) { return board_.at(next) == Color::empty; };
  return std::ranges::count_if(board_.neighbours(cell), is_open) == 1 &&
         !board_.is_last_liberty(cell, player_) && eye_space(board_, cell, player_).size() > 0;
}

Cell Rollout::any_move() {
  if (std::exchange(has_captured_, false)) {
    empties_.clear();
    (region_ & board_.empty_points()).for_each([&](Cell cell) { empties_.push_back(cell); });
  }
  for (auto untried = std::ssize(empties_); untried > 0;) {
    std::swap(empties_[random_.below(untried)], empties_[untried - 1]);
    const Cell cell = empties_[--untried];
    if (board_.at(cell) != Color::empty) {
      empties_[untried] = empties_.back();
      empties_.pop_back();
    } else if (is_sensible(cell) && !spoils_eyes(cell)) {
      return cell;
    }
  }
  return kNoCell;
}

std::vector<float> roll_out(const Board& board, Color first, Random& random) {
  Rollout game(board, board.points(), random);
  game.restart(first);
  game.finish();
  return ownership_of(game.board(), {});
}

}  // namespace keima
