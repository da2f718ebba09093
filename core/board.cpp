#include "core/board.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/random.h"

namespace keima {
namespace {

constexpr uint64_t stone_hash(Cell cell, Color player) {
  return mix((2 * cell + static_cast<int>(player)) * kGoldenGamma);
}

}  // namespace

Board::Board(Shape shape) : shape_(shape), stride_(shape.width + 1) {
  if (!shape.is_supported()) {
    throw Error("a board of {}x{} is outside the sizes {} to {}", shape.width, shape.height,
                kMinSize, kMaxSize);
  }
  per_stride_ = (1 << 16) / stride_ + 1;
  cells_.resize(stride_ * (shape.height + 2) + 1);
  for_each_point([&](Move, Cell point) {
    cells_[point].color = Color::empty;
    points_.add(point);
  });
}

bool Board::is_suicide(Cell cell, Color player) const {
  int ways_out = 0;  // Counting has no branches to mispredict.
  for (const Cell next : neighbours(cell)) {
    const Color helpful = liberties(next) > 1 ? player : opponent(player);
    ways_out += static_cast<int>(at(next) == Color::empty) + static_cast<int>(at(next) == helpful);
  }
  return ways_out == 0;
}

int Board::liberties_after(Cell cell, Color player) const {
  // Nearly always the neighbours alone decide it.
  int empty = 0;
  int most = 0;
  int involved = 0;
  for (const Cell next : neighbours(cell)) {
    const int ours = at(next) == player ? liberties(next) : 0;
    empty += static_cast<int>(at(next) == Color::empty);
    most = std::max(most, ours);
    involved += static_cast<int>(ours > 0) +
                (at(next) == opponent(player) ? static_cast<int>(liberties(next) == 1) : 0);
  }
  if (empty >= 2 || most > 2) return 2;
  if (involved == 0) return empty;

  Cell first = kNoCell;
  bool two = false;
  const auto is_freed = [&](Cell next) {
    return at(next) == opponent(player) && liberties(next) == 1 && touches_chain(cell, chain(next));
  };
  const auto count_around = [&](Cell stone) {
    for (const Cell next : neighbours(stone)) {
      if (next == cell || next == first || (at(next) != Color::empty && !is_freed(next))) continue;
      two = first != kNoCell;
      if (two) return;
      first = next;
    }
  };
  count_around(cell);
  for (const Cell next : neighbours(cell)) {
    if (two) break;
    if (at(next) != player) continue;
    for_each_stone(next, [&](Cell stone) {
      if (!two) count_around(stone);
    });
  }
  return two ? 2 : static_cast<int>(first != kNoCell);
}

bool Board::is_last_liberty(Cell cell, Color owner) const {
  int chains = 0;
  for (const Cell next : neighbours(cell))
    chains += static_cast<int>(at(next) == owner) & static_cast<int>(liberties(next) == 1);
  return chains > 0;
}

bool Board::is_true_eye(Cell cell, Color player) const {
  int own = 0;
  int edges = 0;
  for (const Cell next : neighbours(cell)) {
    own += static_cast<int>(at(next) == player);
    edges += static_cast<int>(at(next) == Color::edge);
  }
  if (own + edges < 4) return false;
  int lost_corners = 0;
  for (const int step : {-stride_ - 1, -stride_ + 1, stride_ - 1, stride_ + 1})
    lost_corners += static_cast<int>(at(cell + step) == opponent(player));
  return lost_corners < (edges > 0 ? 1 : 2);
}

uint64_t Board::hash_after(Cell cell, Color player) const {
  const bool suicide = is_suicide(cell, player);
  const Color taken = suicide ? player : opponent(player);
  uint64_t hash = suicide ? hash_ : hash_ ^ stone_hash(cell, player);
  if (!is_last_liberty(cell, taken)) return hash;
  for (const Cell head : adjacent_chains(cell)) {
    if (at(head) != taken || liberties(head) != 1) continue;
    for_each_stone(head, [&](Cell stone) { hash ^= stone_hash(stone, taken); });
  }
  return hash;
}

Cell Board::play(Cell cell, Color player) {
  const std::array<Cell, 4> chains = adjacent_chains(cell);
  CellState& stone = cells_[cell];
  stone.chain = stone.next = static_cast<int16_t>(cell);
  stone.size = 1;
  stone.liberties = static_cast<int16_t>(
      std::ranges::count_if(neighbours(cell), [&](Cell next) { return at(next) == Color::empty; }));
  stone.color = player;
  stones_[static_cast<int>(player)].add(cell);
  chains_.add(cell);
  held_[static_cast<int>(player)].add(cell);
  hash_ ^= stone_hash(cell, player);
  ++stone_counts_[static_cast<int>(player)];

  for (const Cell head : chains) {
    if (head != kNoCell) --cells_[head].liberties;
    if (at(head) == player) merge(chain(cell), head);
  }
  int captured = 0;
  Cell ko = kNoCell;
  for (const Cell head : chains) {
    if (at(head) != opponent(player) || liberties(head) > 0) continue;
    captured += chain_size(head);
    ko = head;
    remove_chain(head);
  }
  if (liberties(cell) == 0) remove_chain(chain(cell));
  return captured == 1 && chain_size(cell) == 1 && liberties(cell) == 1 ? ko : kNoCell;
}

void Board::merge(Cell a, Cell b) {
  if (cells_[a].size < cells_[b].size) std::swap(a, b);
  chains_.remove(b);
  // Each stone joins as soon as it is counted, so a liberty that two of them share counts once.
  for_each_stone(b, [&](Cell stone) {
    for (const Cell next : neighbours(stone)) {
      if (at(next) == Color::empty && !touches_chain(next, a)) ++cells_[a].liberties;
    }
    cells_[stone].chain = static_cast<int16_t>(a);
  });
  cells_[a].size = static_cast<int16_t>(cells_[a].size + cells_[b].size);
  std::swap(cells_[a].next, cells_[b].next);
}

void Board::remove_chain(Cell head) {
  stone_counts_[static_cast<int>(at(head))] -= chain_size(head);
  chains_.remove(head);
  for_each_stone(head, [&](Cell stone) {
    hash_ ^= stone_hash(stone, at(stone));
    stones_[static_cast<int>(at(stone))].remove(stone);
    cells_[stone].color = Color::empty;
    cells_[stone].chain = kNoCell;
    for (const Cell other : adjacent_chains(stone)) {
      if (other != kNoCell && other != head) ++cells_[other].liberties;
    }
  });
}

}  // namespace keima
