#pragma once

#include <algorithm>
#include <array>

#include "core/board.h"

namespace keima {

// A value for each cell of a board, on the stack.
template <typename Value>
class CellMap {
 public:
  CellMap(const Board& board, Value initial) {
    std::fill_n(values_.begin(), board.cell_count(), initial);
  }

  Value& operator[](Cell cell) { return values_[cell]; }
  Value operator[](Cell cell) const { return values_[cell]; }

 private:
  std::array<Value, kMaxCells> values_;
};

// Black, white, or empty for nobody's.
using Owners = CellMap<Color>;

// Calls visit(cell) for `start` and for every cell that `enter` lets it reach. `enter` is asked
// about each neighbour of a visited cell, and must not admit a cell twice, nor `start` at all.
template <typename Enter, typename Visit>
void flood(const Board& board, Cell start, Enter enter, Visit visit) {
  std::array<int16_t, kMaxCells> stack;
  int size = 0;
  stack[size++] = static_cast<int16_t>(start);
  while (size > 0) {
    const Cell cell = stack[--size];
    visit(cell);
    for (const Cell next : board.neighbours(cell)) {
      if (enter(next)) stack[size++] = static_cast<int16_t>(next);
    }
  }
}

}  // namespace keima
