#include "search/rollouts.h"

#include <algorithm>

#include "core/scoring.h"

namespace keima {
namespace {

constexpr int kMovesPerPoint = 3;
constexpr int kLargestDeadShape = 6;
constexpr double kReflexChance = 0.9;

// The point that decides whether these points make one eye or two, if there is one. It is the one
// with the most neighbours among them, where at most one other point is out of its reach.
Cell vital_point(const Board& board, const std::vector<Cell>& shape) {
  const auto links = [&](Cell cell) {
    return std::ranges::count_if(board.neighbours(cell),
                                 [&](Cell next) { return std::ranges::count(shape, next) > 0; });
  };
  const Cell centre = std::ranges::max(shape, {}, links);
  const auto beyond = std::ssize(shape) - 1 - links(centre);
  if (beyond == 0) return centre;
  const auto in_square = [&](Cell cell) { return links(cell) >= 2; };
  return beyond == 1 && std::ranges::count_if(shape, in_square) == 4 ? centre : kNoCell;
}

// Only a shape that cannot make two eyes is worth sacrificing.
bool is_pointless_self_atari(const Board& board, Cell cell, Color player) {
  if (board.liberties_after(cell, player) > 1) return false;
  std::vector<Cell> chain = {cell};
  for (const Cell next : board.neighbours(cell)) {
    if (board.at(next) == opponent(player) && board.liberties(next) == 1) return false;
    if (board.at(next) != player || std::ranges::count(chain, next) > 0) continue;
    if (board.chain_size(next) >= kLargestDeadShape) return true;
    board.for_each_stone(next, [&](Cell stone) { chain.push_back(stone); });
  }
  // A chain whose last liberty is its own eye is a side of a seki, and no stuffing in an eye.
  const auto is_own_eye = [&](Cell point) {
    return point != cell && board.at(point) == Color::empty &&
           std::ranges::all_of(board.neighbours(point), [&](Cell next) {
             return board.at(next) == Color::edge || std::ranges::count(chain, next) > 0;
           });
  };
  for (const Cell stone : chain) {
    if (chain.size() > 1 && std::ranges::any_of(board.neighbours(stone), is_own_eye)) return true;
  }
  return chain.size() > kLargestDeadShape || vital_point(board, chain) == kNoCell;
}

class Rollout {
 public:
  Rollout(Board board, Random& random) : board_(std::move(board)), random_(random) {}

  const Board& board() const { return board_; }

  // False for a pass.
  bool move(Color player) {
    player_ = player;
    Cell cell = last_ != kNoCell && random_.chance(kReflexChance) ? reflex() : kNoCell;
    if (cell == kNoCell) cell = any_move();
    ko_ = cell == kNoCell ? kNoCell : board_.play(cell, player);
    last_ = cell;
    return cell != kNoCell;
  }

 private:
  bool is_playable(Cell cell) const {
    return cell != kNoCell && cell != ko_ && board_.at(cell) == Color::empty &&
           !board_.is_suicide(cell, player_) && !board_.is_true_eye(cell, player_) &&
           !is_pointless_self_atari(board_, cell, player_);
  }

  bool is_safe(Cell cell) const {
    return is_playable(cell) && board_.liberties_after(cell, player_) > 1;
  }

  Cell a_liberty(Cell stone) const {
    Cell liberty = kNoCell;
    board_.for_each_stone(stone, [&](Cell each) {
      for (const Cell next : board_.neighbours(each)) {
        if (board_.at(next) == Color::empty) liberty = next;
      }
    });
    return liberty;
  }

  // By capturing a neighbour, or else by extending.
  Cell rescue(Cell stone) const {
    Cell answer = a_liberty(stone);
    board_.for_each_stone(stone, [&](Cell each) {
      for (const Cell next : board_.neighbours(each)) {
        if (board_.at(next) == opponent(player_) && board_.liberties(next) == 1)
          answer = a_liberty(next);
      }
    });
    return is_safe(answer) ? answer : kNoCell;
  }

  // The empty region at `start`, if it is small and has only that colour's stones around it.
  std::vector<Cell> eye_space(Cell start, Color owner) const {
    std::vector<Cell> space = {start};
    for (size_t i = 0; i < space.size(); ++i) {
      for (const Cell next : board_.neighbours(space[i])) {
        if (board_.at(next) == opponent(owner) || space.size() > kLargestDeadShape) return {};
        if (board_.at(next) == Color::empty && std::ranges::count(space, next) == 0)
          space.push_back(next);
      }
    }
    return space;
  }

  Cell reflex() const {
    if (!board_.has_stone(last_)) return kNoCell;
    for (const Cell next : board_.neighbours(last_)) {
      const Cell answer =
          board_.at(next) == player_ && board_.liberties(next) == 1 ? rescue(next) : kNoCell;
      if (answer != kNoCell) return answer;
    }
    if (board_.liberties(last_) == 1 && is_playable(a_liberty(last_))) return a_liberty(last_);
    for (const Cell next : board_.neighbours(last_)) {
      if (board_.at(next) != Color::empty) continue;
      const std::vector<Cell> space = eye_space(next, opponent(player_));
      const Cell vital = space.size() >= 3 ? vital_point(board_, space) : kNoCell;
      if (is_playable(vital)) return vital;
    }
    return kNoCell;
  }

  // Inside a small space of its own, only a move that divides the space does no harm.
  bool spoils_eyes(Cell cell) const {
    const std::vector<Cell> space = eye_space(cell, player_);
    if (space.size() < 2) return false;
    const auto is_open = [&](Cell next) { return board_.at(next) == Color::empty; };
    const auto is_weak = [&](Cell next) {
      return board_.has_stone(next) && board_.liberties(next) == 1;
    };
    return std::ranges::count_if(board_.neighbours(cell), is_open) < 2 &&
           std::ranges::none_of(board_.neighbours(cell), is_weak);
  }

  Cell any_move() {
    empties_.clear();
    board_.for_each_point([&](Move, Cell cell) {
      if (board_.at(cell) == Color::empty) empties_.push_back(cell);
    });
    while (!empties_.empty()) {
      std::swap(empties_[random_.below(std::ssize(empties_))], empties_.back());
      if (is_playable(empties_.back()) && !spoils_eyes(empties_.back())) return empties_.back();
      empties_.pop_back();
    }
    return kNoCell;
  }

  Board board_;
  Random& random_;
  Color player_ = Color::black;
  Cell last_ = kNoCell;
  Cell ko_ = kNoCell;
  std::vector<Cell> empties_;
};

}  // namespace

std::vector<float> roll_out(Board board, Color first, Random& random) {
  const int most_moves = kMovesPerPoint * board.shape().area();
  Rollout game(std::move(board), random);
  Color player = first;
  for (int moves = 0, passes = 0; passes < 2 && moves < most_moves;
       ++moves, player = opponent(player))
    passes = game.move(player) ? 0 : passes + 1;
  return ownership_of(game.board(), {});
}

}  // namespace keima
