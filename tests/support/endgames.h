#pragma once

#include <algorithm>
#include <optional>

#include "base/random.h"
#include "core/pass_alive.h"
#include "records/sgf/game.h"

namespace keima {

struct Composition {
  int size = 9;
  int regions = 4;
  int largest_region = 7;
};

// Black fills the top of the board and White the bottom, each with two eyes. Small regions are then
// cut from along the border, and strewn with stones. Nothing if that spoils a wall.
inline std::optional<SgfGame> try_composing(const Composition& wanted, Random& random) {
  const int size = wanted.size;
  const Board grid({size, size});
  const int stride = grid.stride();
  Owners colors(grid, Color::edge);
  CellSet border;
  for (int x = 0, depth = size / 2; x < size; ++x) {
    depth = std::clamp(depth + static_cast<int>(random.below(3)) - 1, size / 2 - 1, size / 2 + 2);
    for (int y = 0; y < size; ++y)
      colors[grid.cell(x, y)] = y < depth ? Color::black : Color::white;
    border.add(grid.cell(x, depth - static_cast<int>(random.below(2))));
  }
  CellSet cut;
  for (const int y : {0, size - 1}) {
    const int x = static_cast<int>(random.below(size - 2));
    for (const Cell eye : {grid.cell(x, y), grid.cell(x + 2, y)}) {
      cut.add(eye);
      colors[eye] = Color::empty;
    }
  }
  const auto draw = [&](const CellSet& cells) {
    std::vector<Cell> list;
    cells.for_each([&](Cell cell) { list.push_back(cell); });
    return list[random.below(std::ssize(list))];
  };
  for (int region = 0; region < wanted.regions; ++region) {
    const CellSet free = grid.points() - cut - cut.around(stride);
    if (!(free & border).any()) return std::nullopt;
    CellSet part = CellSet::only(draw(free & border));
    for (auto left = 1 + random.below(wanted.largest_region - 1); left > 0; --left) {
      const CellSet next = (part.around(stride) & free) - part;
      if (next.any()) part.add(draw(next));
    }
    const double stone_share = 0.7 * random.uniform();
    part.for_each([&](Cell cell) {
      colors[cell] = random.chance(stone_share) ? opponent(colors[cell]) : Color::empty;
    });
    cut = cut | part;
  }

  SgfGame game{.shape = grid.shape(), .rules = "japanese"};
  game.first_player = random.chance(0.5) ? Color::black : Color::white;
  Board board = grid;
  grid.for_each_point([&](Move move, Cell cell) {
    if (colors[cell] == Color::empty) return;
    game.setup.push_back({colors[cell], move});
    board.play(cell, colors[cell]);
  });
  const Owners safe = pass_alive_area(board, false);
  const bool is_sound = std::ranges::all_of(game.setup, [&](Turn stone) {
    const Cell cell = grid.cell(stone.move);
    return board.at(cell) == stone.player && (cut.has(cell) || safe[cell] == stone.player);
  });
  return is_sound ? std::optional(game) : std::nullopt;
}

// A random sum of small regions between walls that are pass-alive.
inline SgfGame composed_endgame(const Composition& wanted, Random& random) {
  while (true) {
    if (std::optional<SgfGame> game = try_composing(wanted, random)) return *game;
  }
}

}  // namespace keima
