#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "core/board.h"

namespace keima {

// A board's chains as sets of cells, for code that asks what many moves would do. A chain's reach
// is its stones and their neighbours. So its liberties are the empty points in its reach, whatever
// is played or captured around it, and chains are joined by uniting their reaches.
template <int kWords>
class ChainSets {
 public:
  using Set = CellBits<kWords>;

  // The board must outlive it.
  explicit ChainSets(const Board& board)
      : board_(board),
        stones_{Set(board.stones(Color::black)), Set(board.stones(Color::white))},
        empty_(Set(board.points()) - stones_[0] - stones_[1]) {
    Set(board.chains()).for_each([&](Cell chain) {
      chains_[chain_count_++] = static_cast<int16_t>(chain);
      reaches_[chain] = {};
    });
    (stones_[0] | stones_[1]).for_each([&](Cell stone) {
      Set& reach = reaches_[board.chain(stone)];
      reach = reach | Set::cross(stone, board.stride());
    });
    for (const Cell chain : chains()) {
      const int liberties = std::min(board.liberties(chain), kManyLiberties);
      Set& alike = by_liberties_[static_cast<int>(board.at(chain))][liberties - 1];
      alike = alike | reaches_[chain];
    }
    reaches_[kNoCell] = {};
  }

  const Board& board() const { return board_; }
  const Set& stones(Color player) const { return stones_[static_cast<int>(player)]; }
  const Set& empty() const { return empty_; }
  // The stones that stand for the chains, in rising order.
  std::span<const int16_t> chains() const { return {chains_.data(), chain_count_}; }
  // Of the chain at that cell. It is empty if there is no stone.
  const Set& reach(Cell cell) const { return reaches_[board_.chain(cell)]; }
  // These two unite the reaches of a player's chains with one liberty, and with four or more.
  const Set& reach_in_atari(Color player) const {
    return by_liberties_[static_cast<int>(player)].front();
  }
  const Set& reach_at_ease(Color player) const {
    return by_liberties_[static_cast<int>(player)].back();
  }

 private:
  static constexpr int kManyLiberties = 4;

  const Board& board_;
  std::array<Set, 2> stones_;
  Set empty_;
  std::array<std::array<Set, kManyLiberties>, 2> by_liberties_;
  size_t chain_count_ = 0;
  std::array<int16_t, 64 * kWords> chains_;
  // The union keeps the sets from being cleared, since only those of the chains are used.
  union {
    std::array<Set, 64 * kWords> reaches_;  // NOLINT(readability-identifier-naming)
  };
};

}  // namespace keima
