#pragma once

#include <vector>

#include "base/random.h"
#include "core/board.h"

namespace keima {

// Plays a nearly finished game out with no network, by reflexes and chance. Neither side fills its
// own eye or gives up a seki.
class Rollout {
 public:
  // Play stays in `region`, unless it breaks through the stones around that.
  Rollout(const Board& board, const CellSet& region, Random& random);

  const Board& board() const { return board_; }
  // Every turn since the start, with kNoCell for a pass.
  const std::vector<Cell>& moves() const { return moves_; }
  Color to_move() const { return player_; }

  void restart(Color first);
  // These take any cell, and are for the side to move.
  bool is_legal(Cell cell) const;
  bool is_sensible(Cell cell) const;
  // A draw among the answers to the last move, or kNoCell.
  Cell reflex();
  // kNoCell passes.
  void play(Cell cell);
  void finish();

 private:
  bool is_safe(Cell cell) const;
  Cell rescue(Cell stone) const;
  Cell answer_to_atari(Cell last) const;
  Cell liberty_fight(Cell last);
  Cell eye_stealing(Cell last) const;
  Cell shape_move(Cell last);
  bool spoils_eyes(Cell cell) const;
  Cell any_move();

  const Board& start_;
  Board board_;
  CellSet start_region_;
  CellSet region_;
  Random& random_;
  Color player_ = Color::black;
  Cell ko_ = kNoCell;
  std::vector<Cell> moves_;
  std::vector<Cell> empties_;  // It may hold cells that have since been filled.
  bool has_captured_ = true;
};

// The owner of each point for Black, after a rollout of the whole board.
std::vector<float> roll_out(const Board& board, Color first, Random& random);

}  // namespace keima
