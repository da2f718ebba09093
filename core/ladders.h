#pragma once

#include <vector>

#include "core/chain_sets.h"

namespace keima {

// A chain that continual ataris capture: one in atari although its owner moves first, or one with
// two liberties if the opponent does. The defender wins every ko, but for a plain double ko.
struct Ladder {
  Cell chain = kNoCell;
  std::array<Cell, 2> ataris = {};  // With two liberties, the first moves that work, or kNoCell.
};

// No ladder may start at `ko`.
std::vector<Ladder> find_ladders(const Board& board, Cell ko);
// The same, for any number of words that `with_words_for` chooses.
template <int kWords>
std::vector<Ladder> find_ladders(const ChainSets<kWords>& chains, Cell ko);

}  // namespace keima
