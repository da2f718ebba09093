#pragma once

#include <algorithm>
#include <cstdint>

#include "base/random.h"
#include "core/cell_map.h"
#include "core/position.h"

// What the encoders share.
namespace keima {

using Planes = CellMap<uint32_t>;

constexpr uint32_t bit(int plane, bool set = true) { return static_cast<uint32_t>(set) << plane; }

inline void mark(const CellSet& cells, int plane, Planes& planes) {
  cells.for_each([&](Cell cell) { planes[cell] |= bit(plane); });
}

// The planes for two and three liberties follow that for one.
inline void mark_stones(const Board& board, Color player, int plane, int one_liberty,
                        Planes& planes) {
  board.stones(player).for_each([&](Cell cell) {
    const int liberties = std::min(board.liberties(cell), 4);
    planes[cell] |= bit(plane) | bit(one_liberty + liberties - 1, liberties <= 3);
  });
}

inline uint64_t mix_ko_bans(uint64_t key, const Position& position) {
  position.ko_bans().for_each(
      [&](Cell cell) { key = mix(key, position.board().move(cell).bits()); });
  return key;
}

}  // namespace keima
