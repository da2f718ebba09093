#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/cell_set.h"
#include "core/move.h"

namespace keima {

// Stones, with chains and exact liberties kept up to date. It knows no ko and no turn.
class Board {
 public:
  // Throws unless the shape is supported.
  explicit Board(Shape shape);

  Shape shape() const { return shape_; }
  int cell_count() const { return static_cast<int>(cells_.size()); }
  int stride() const { return stride_; }
  Cell cell(int x, int y) const { return (y + 1) * stride_ + x + 1; }
  Cell cell(Move move) const { return cell(move.x(), move.y()); }
  Move move(Cell cell) const {
    const int row = cell * per_stride_ >> 16;
    return Move::at(cell - row * stride_ - 1, row - 1);
  }
  std::array<Cell, 4> neighbours(Cell cell) const {
    return {cell - stride_, cell - 1, cell + 1, cell + stride_};
  }
  // Calls visit(move, cell) for every point, in the order of Shape::index.
  template <typename Visit>
  void for_each_point(Visit visit) const {
    for (int y = 0; y < shape_.height; ++y) {
      for (int x = 0; x < shape_.width; ++x) visit(Move::at(x, y), cell(x, y));
    }
  }

  Color at(Cell cell) const { return cells_[cell].color; }
  Color at(Move move) const { return at(cell(move)); }
  bool has_stone(Cell cell) const { return at(cell) <= Color::white; }
  const CellSet& points() const { return points_; }
  const CellSet& stones(Color player) const { return stones_[static_cast<int>(player)]; }
  CellSet empty_points() const { return points_ - stones_[0] - stones_[1]; }
  // The stones that stand for their chains.
  const CellSet& chains() const { return chains_; }
  const CellSet& ever_held(Color player) const { return held_[static_cast<int>(player)]; }
  int stone_count(Color player) const { return stone_counts_[static_cast<int>(player)]; }
  // Of the stones alone.
  uint64_t hash() const { return hash_; }

  // These four take any stone of a chain. One of its stones stands for the chain.
  Cell chain(Cell stone) const { return cells_[stone].chain; }
  int liberties(Cell stone) const { return cells_[chain(stone)].liberties; }
  int chain_size(Cell stone) const { return cells_[chain(stone)].size; }
  template <typename Visit>
  void for_each_stone(Cell stone, Visit visit) const {
    Cell current = stone;
    do {
      visit(current);
      current = cells_[current].next;
    } while (current != stone);
  }

  // The chain of each neighbour, with kNoCell for a repeat or no stone.
  std::array<Cell, 4> adjacent_chains(Cell cell) const {
    const auto [a, b, c, d] = neighbours(cell);
    const auto unless = [](bool repeats, Cell head) { return repeats ? kNoCell : head; };
    return {chain(a), unless(chain(b) == chain(a), chain(b)),
            unless(chain(c) == chain(a) || chain(c) == chain(b), chain(c)),
            unless(chain(d) == chain(a) || chain(d) == chain(b) || chain(d) == chain(c), chain(d))};
  }
  bool touches_chain(Cell cell, Cell head) const {
    int count = 0;  // Counting has no branches to mispredict.
    for (const Cell next : neighbours(cell)) count += static_cast<int>(chain(next) == head);
    return count > 0;
  }

  // These take an empty cell.
  bool is_suicide(Cell cell, Color player) const;
  // The liberties that a stone played here would have, counted no further than 2.
  int liberties_after(Cell cell, Color player) const;
  // Whether one of that player's chains has no other.
  bool is_last_liberty(Cell cell, Color owner) const;
  // A one-point eye that the opponent has not made false.
  bool is_true_eye(Cell cell, Color player) const;
  uint64_t hash_after(Cell cell, Color player) const;
  // Plays a stone, even a suicide. Gives the cell where taking back would be a ko, or kNoCell.
  Cell play(Cell cell, Color player);

 private:
  struct CellState {
    int16_t chain = kNoCell;
    int16_t next = kNoCell;  // The stones of a chain form a ring.
    int16_t liberties = 0;   // This and `size` hold only at the stone that stands for the chain.
    int16_t size = 0;
    Color color = Color::edge;
  };

  void merge(Cell a, Cell b);
  void remove_chain(Cell head);

  Shape shape_;
  int stride_;
  int per_stride_ = 0;  // 65,536 over the stride, rounded up. It spares dividing a cell.
  uint64_t hash_ = 0;
  std::array<int, 2> stone_counts_ = {};
  CellSet points_;
  CellSet chains_;
  std::array<CellSet, 2> stones_;
  std::array<CellSet, 2> held_;
  std::vector<CellState> cells_;
};

}  // namespace keima
