#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <set>
#include <vector>

#include "core/pass_alive.h"
#include "core/position.h"
#include "net/features/keima_encoder.h"

namespace keima {

using Cells = std::set<Cell>;

// The points that are connected to `start` through those that `admits`.
inline Cells connected(const Board& board, Cell start, const std::function<bool(Cell)>& admits) {
  Cells found = {start};
  for (std::vector<Cell> open = {start}; !open.empty();) {
    const Cell cell = open.back();
    open.pop_back();
    for (const Cell next : board.neighbours(cell)) {
      if (board.at(next) != Color::edge && admits(next) && found.insert(next).second)
        open.push_back(next);
    }
  }
  return found;
}

// Reads a ladder by playing every move on a copy of the board. It has no limit on its moves.
class SlowLadder {
 public:
  SlowLadder(const Board& board, Cell target)
      : target_(target), defender_(board.at(target)), attacker_(opponent(defender_)) {}

  static Cells beside(const Board& board, Cell chain, Color color) {
    Cells found;
    board.for_each_stone(chain, [&](Cell stone) {
      for (const Cell next : board.neighbours(stone)) {
        if (board.at(next) == color) found.insert(next);
      }
    });
    return found;
  }

  bool defence_fails(const Board& board) const {
    Cells moves = captures(board);
    moves.merge(beside(board, target_, Color::empty));
    return std::ranges::all_of(moves, [&](Cell move) {
      if (board.is_suicide(move, defender_)) return true;
      Board next = board;
      const Cell ko = next.play(move, defender_);
      return next.liberties(target_) == 2 ? attack_works(next, ko) : next.liberties(target_) < 2;
    });
  }

  bool atari_works(Board board, Cell move, bool may_take_ko) const {
    if (board.is_suicide(move, attacker_)) return false;
    const bool takes_ko = board.play(move, attacker_) != kNoCell;
    return (may_take_ko || !takes_ko) && defence_fails(board);
  }

 private:
  Cells captures(const Board& board) const {
    Cells moves;
    for (const Cell stone : beside(board, target_, attacker_)) {
      if (board.liberties(stone) == 1) moves.merge(beside(board, stone, Color::empty));
    }
    return moves;
  }

  bool attack_works(const Board& board, Cell ko) const {
    const auto is_hopeless_ko = [&](Cell cell) {
      Board taken = board;
      Board filled = board;
      filled.play(cell, defender_);
      return taken.play(cell, attacker_) != kNoCell &&
             (!filled.has_stone(cell) || filled.liberties(cell) <= 2);
    };
    const Cells liberties = beside(board, target_, Color::empty);
    if (std::ranges::all_of(liberties, is_hopeless_ko) && captures(board).empty()) return true;
    return std::ranges::any_of(
        liberties, [&](Cell move) { return move != ko && atari_works(board, move, false); });
  }

  Cell target_;
  Color defender_;
  Color attacker_;
};

// The planes of "keima-2", worked out point by point. Stored networks depend on these definitions.
// Pass-alive areas and superko have slow references of their own, in the tests of core/.
class SlowPlanes {
 public:
  explicit SlowPlanes(const Position& position)
      : position_(position), board_(position.board()), planes_(position.shape().area()) {
    board_.for_each_point([&](Move, Cell cell) {
      mark(cell, Plane::on_board);
      board_.has_stone(cell) ? mark_stone(cell) : mark_empty(cell);
    });
    for (int age = 0; age < 3; ++age) {
      const Move move = position.recent_move(age).value_or(Move::pass());
      if (move.is_point()) mark(board_.cell(move), Plane::last_move + age);
    }
    for (const Color player : {Color::black, Color::white}) {
      pass_alive_cells(board_, player, position.rules().suicide).for_each([&](Cell cell) {
        mark(cell, Plane::our_pass_alive + side(player));
      });
      mark_eyes(player);
    }
  }

  const std::vector<uint32_t>& planes() const { return planes_; }

 private:
  using Plane = KeimaEncoder::Plane;

  int side(Color player) const { return player == position_.to_move() ? 0 : 1; }
  void mark(Cell cell, int plane, bool is_set = true) {
    if (is_set) planes_[board_.shape().index(board_.move(cell))] |= uint32_t{1} << plane;
  }

  void mark_stone(Cell cell) {
    const int theirs = side(board_.at(cell));
    const int liberties = board_.liberties(cell);
    mark(cell, Plane::our_stone + theirs);
    mark(cell, Plane::one_liberty + liberties - 1, liberties <= 3);
    mark(cell, Plane::their_one_liberty + liberties - 1, liberties <= 3 && theirs == 1);
    mark(cell, Plane::four_liberties, liberties == 4);
    mark(cell, Plane::five_or_six_liberties, liberties == 5 || liberties == 6);
    mark(cell, Plane::large_chain, board_.chain_size(cell) >= 4);

    const SlowLadder ladder(board_, cell);
    if (liberties == 1) mark(cell, Plane::our_laddered + theirs, ladder.defence_fails(board_));
    if (liberties != 2) return;
    for (const Cell move : SlowLadder::beside(board_, cell, Color::empty)) {
      if (move == position_.past_ko(0) || !ladder.atari_works(board_, move, true)) continue;
      mark(cell, Plane::our_laddered + theirs);
      mark(move, Plane::ladders_ours + theirs);
    }
  }

  void mark_empty(Cell cell) {
    mark(cell, Plane::ko_ban, position_.ko_bans().has(cell));
    for (const Color player : {Color::black, Color::white}) {
      Board after = board_;
      after.play(cell, player);
      const int liberties = after.has_stone(cell) ? after.liberties(cell) : 0;
      mark(cell, Plane::our_suicide + side(player), liberties == 0);
      mark(cell, Plane::our_self_atari + side(player), liberties == 1);
      mark(cell, Plane::our_move_to_two_liberties + side(player), liberties == 2);
    }
  }

  // It is small, and has no three connected points that touch none of the player's stones.
  bool is_eye_space(const Cells& region, Color player) const {
    const Cell first = *region.begin();
    if (region.size() == 1) return !board_.has_stone(first) && board_.is_true_eye(first, player);
    const auto is_inner = [&](Cell cell) {
      return region.contains(cell) && std::ranges::none_of(board_.neighbours(cell), [&](Cell next) {
               return board_.at(next) == player;
             });
    };
    return region.size() <= 12 && std::ranges::none_of(region, [&](Cell cell) {
             return is_inner(cell) && connected(board_, cell, is_inner).size() >= 3;
           });
  }

  void mark_eyes(Color player) {
    Cells seen;
    Cells spaces;
    Cells one_of_each;
    board_.for_each_point([&](Move, Cell cell) {
      if (board_.at(cell) == player || seen.contains(cell)) return;
      const Cells region =
          connected(board_, cell, [&](Cell next) { return board_.at(next) != player; });
      seen.insert(region.begin(), region.end());
      if (!is_eye_space(region, player)) return;
      spaces.insert(region.begin(), region.end());
      one_of_each.insert(cell);
    });
    for (const Cell cell : spaces) mark(cell, Plane::our_eye_space + side(player));
    for (const Cell eye : one_of_each) {
      const Cells group = connected(board_, eye, [&](Cell next) {
        return board_.at(next) == player || spaces.contains(next);
      });
      const auto eyes =
          std::ranges::count_if(group, [&](Cell cell) { return one_of_each.contains(cell); });
      for (const Cell cell : group)
        mark(cell, eyes > 1 ? Plane::several_eyes : Plane::one_eye, board_.at(cell) == player);
    }
  }

  const Position& position_;
  const Board& board_;
  std::vector<uint32_t> planes_;
};

}  // namespace keima
