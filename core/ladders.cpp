#include "core/ladders.h"

#include <algorithm>
#include <deque>

namespace keima {
namespace {

// KataGo's networks were trained with these limits. A ladder that takes more moves to read fails,
// and a single line that is longer succeeds.
constexpr int kMostMoves = 25'000;
int longest_line(Shape shape) { return shape.area() * 3 / 2; }

// Of a chain that has one or two.
std::array<Cell, 2> liberties_of(const Board& board, Cell chain) {
  std::array<Cell, 2> found = {};
  board.for_each_stone(chain, [&](Cell stone) {
    for (const Cell next : board.neighbours(stone)) {
      if (board.at(next) == Color::empty && next != found[0])
        found[found[0] == kNoCell ? 0 : 1] = next;
    }
  });
  return found;
}

int empty_neighbours(const Board& board, Cell cell) {
  const auto is_empty = [&](Cell next) { return board.at(next) == Color::empty; };
  return static_cast<int>(std::ranges::count_if(board.neighbours(cell), is_empty));
}

// The moves that take a neighbour of the chain.
std::vector<Cell> rescuing_captures(const Board& board, Cell chain) {
  std::vector<Cell> moves;
  const Color attacker = opponent(board.at(chain));
  board.for_each_stone(chain, [&](Cell stone) {
    for (const Cell next : board.neighbours(stone)) {
      if (board.at(next) != attacker || board.liberties(next) != 1) continue;
      const Cell move = liberties_of(board, next)[0];
      if (std::ranges::count(moves, move) == 0) moves.push_back(move);
    }
  });
  return moves;
}

class LadderReader {
 public:
  explicit LadderReader(const Board& board) : board_(board) {}

  bool cannot_escape(Cell chain) {
    start(chain);
    return conclude(defence_fails(copy_of(board_, 0), 0));
  }

  bool atari_works(Cell chain, Cell move) {
    start(chain);
    if (board_.is_suicide(move, attacker_) || other_side_is_open(board_, move)) return false;
    Board& board = copy_of(board_, 0);
    board.play(move, attacker_);
    return board.liberties(chain) == 1 && conclude(defence_fails(board, 0));
  }

 private:
  void start(Cell chain) {
    target_ = chain;
    defender_ = board_.at(chain);
    attacker_ = opponent(defender_);
    moves_left_ = kMostMoves;
  }

  bool conclude(bool captured) const { return captured && moves_left_ > 0; }

  // Each depth has a board, whose memory is used again.
  Board& copy_of(const Board& board, int depth) {
    while (std::ssize(spares_) <= depth) spares_.emplace_back(Shape{kMinSize, kMinSize});
    return spares_[depth] = board;
  }

  // Whether the target, after an atari at `move`, can extend to three liberties.
  bool other_side_is_open(const Board& board, Cell move) const {
    const std::array<Cell, 2> liberties = liberties_of(board, target_);
    const Cell other = liberties[liberties[0] == move ? 1 : 0];
    return empty_neighbours(board, other) - std::ranges::count(board.neighbours(other), move) >= 3;
  }

  // Whether the attacker would start a ko here, and the defender gain nothing by filling it.
  bool is_hopeless_ko(const Board& board, Cell cell) {
    const auto is_outside = [&](Cell next) {
      return board.at(next) != defender_ && board.at(next) != Color::edge;
    };
    if (std::ranges::any_of(board.neighbours(cell), is_outside)) return false;
    Board taken = board;
    if (taken.play(cell, attacker_) == kNoCell) return false;
    Board filled = board;
    filled.play(cell, defender_);
    return !filled.has_stone(cell) || filled.liberties(cell) <= 2;
  }

  // These two may spoil the board. Here the target is in atari, and the defender moves.
  bool defence_fails(Board& board, int depth) {
    if (depth >= longest_line(board.shape())) return true;
    const Cell extension = liberties_of(board, target_)[0];
    if (empty_neighbours(board, extension) >= 3) return false;
    const auto fails = [&](Board& trial, Cell move) {
      if (trial.is_suicide(move, defender_)) return true;
      if (--moves_left_ <= 0) return false;
      const Cell ko = trial.play(move, defender_);
      return attack_works(trial, ko, depth + 1);
    };
    for (const Cell move : rescuing_captures(board, target_)) {
      if (move != extension && !fails(copy_of(board, depth + 1), move)) return false;
    }
    return fails(board, extension);
  }

  bool attack_works(Board& board, Cell ko, int depth) {
    if (depth >= longest_line(board.shape())) return true;
    if (board.liberties(target_) != 2) return board.liberties(target_) < 2;
    std::array<Cell, 2> moves = liberties_of(board, target_);
    if (is_hopeless_ko(board, moves[0]) && is_hopeless_ko(board, moves[1]) &&
        rescuing_captures(board, target_).empty()) {
      return true;
    }
    if (empty_neighbours(board, moves[1]) > empty_neighbours(board, moves[0]))
      std::swap(moves[0], moves[1]);
    const auto is_worth_trying = [&](Cell move) {
      return move != ko && !board.is_suicide(move, attacker_) && !other_side_is_open(board, move);
    };
    const auto works = [&](Board& trial, Cell move) {
      return --moves_left_ > 0 && trial.play(move, attacker_) == kNoCell &&
             trial.liberties(target_) == 1 && defence_fails(trial, depth + 1);
    };
    if (!is_worth_trying(moves[1])) return is_worth_trying(moves[0]) && works(board, moves[0]);
    return (is_worth_trying(moves[0]) && works(copy_of(board, depth + 1), moves[0])) ||
           works(board, moves[1]);
  }

  const Board& board_;
  std::deque<Board> spares_;
  Cell target_ = kNoCell;
  Color defender_ = Color::black;
  Color attacker_ = Color::white;
  int moves_left_ = 0;
};

}  // namespace

std::vector<Ladder> find_ladders(const Board& board, Cell ko) {
  std::vector<Ladder> ladders;
  LadderReader reader(board);
  board.for_each_point([&](Move, Cell chain) {
    if (!board.has_stone(chain) || board.chain(chain) != chain || board.liberties(chain) > 2)
      return;
    if (board.liberties(chain) == 1) {
      if (reader.cannot_escape(chain)) ladders.push_back({chain});
      return;
    }
    std::array<Cell, 2> ataris = liberties_of(board, chain);
    for (Cell& move : ataris) {
      if (move == ko || !reader.atari_works(chain, move)) move = kNoCell;
    }
    if (ataris[0] != kNoCell || ataris[1] != kNoCell) ladders.push_back({chain, ataris});
  });
  return ladders;
}

}  // namespace keima
