#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>

#include "core/move.h"

namespace keima {

// An index into the board, which has a border of `edge` all round.
using Cell = int;
constexpr Cell kNoCell = 0;
constexpr int kMaxCells = (kMaxSize + 1) * (kMaxSize + 2) + 1;
constexpr int kMostCellWords = (kMaxCells + 63) / 64;

// A pattern of cells around each of the 64 bits of a word, with runs of zeros between them. The set
// of that pattern around any cell is a slice of this. Loading it is much quicker than setting
// single words of a set that is then read as a whole.
constexpr int kSliceSpacing = kMostCellWords + 1;
using Slices = std::array<uint64_t, 65 * kSliceSpacing>;
extern const Slices kSingleCells;
extern const std::array<Slices, kMaxSize + 2> kCrosses;  // For each stride.

// A bit for each cell. Code that works much on sets takes no more words than its board needs.
template <int kWords>
class CellBits {
 public:
  CellBits() = default;
  // Cells that do not fit are dropped.
  template <int kOther>
  explicit CellBits(const CellBits<kOther>& other) {
    for (int i = 0; i < std::min(kWords, kOther); ++i) words_[i] = other.words_[i];
  }
  static CellBits only(Cell cell) { return slice(kSingleCells, cell); }
  // The cell and its neighbours. Rows are `stride` apart.
  static CellBits cross(Cell cell, int stride) { return slice(kCrosses[stride], cell); }

  bool has(Cell cell) const { return (words_[word_of(cell)] & bit_of(cell)) != 0; }
  void add(Cell cell) { words_[word_of(cell)] |= bit_of(cell); }
  void remove(Cell cell) { words_[word_of(cell)] &= ~bit_of(cell); }
  bool any() const {
    uint64_t all = 0;
    for (const uint64_t word : words_) all |= word;
    return all != 0;
  }
  int count() const {
    int total = 0;
    for (const uint64_t word : words_) total += std::popcount(word);
    return total;
  }
  // These two are much quicker than `count`.
  bool has_several() const {
    uint64_t once = 0;
    uint64_t twice = 0;
    for (const uint64_t word : words_) {
      twice |= once & word;
      once |= word;
    }
    return (twice | without_first(once)) != 0;
  }
  int count_up_to_three() const {
    uint64_t once = 0;
    uint64_t twice = 0;
    uint64_t thrice = 0;
    for (const uint64_t word : words_) {
      thrice |= twice & word;
      twice |= once & word;
      once |= word;
    }
    const uint64_t rest = without_first(once);
    thrice |= without_first(rest) | (twice & -static_cast<uint64_t>(rest != 0));
    return static_cast<int>(once != 0) + static_cast<int>((twice | rest) != 0) +
           static_cast<int>(thrice != 0);
  }
  // The set must have one.
  Cell first() const {
    unsigned in_use = 0;  // A search for the word would mispredict.
    for (int i = 0; i < kWords; ++i) in_use |= static_cast<unsigned>(words_[i] != 0) << i;
    const int i = std::countr_zero(in_use);
    return 64 * i + std::countr_zero(words_[i]);
  }
  std::array<Cell, 2> first_two() const {
    const Cell cell = first();
    return {cell, (*this - only(cell)).first()};
  }
  // In rising order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (int i = 0; i < kWords; ++i) {
      for (uint64_t word = words_[i]; word != 0; word = without_first(word))
        visit(64 * i + std::countr_zero(word));
    }
  }

  uint64_t word(int index) const { return words_[index]; }
  bool operator==(const CellBits&) const = default;
  CellBits operator|(const CellBits& other) const { return zip(other, std::bit_or()); }
  CellBits operator&(const CellBits& other) const { return zip(other, std::bit_and()); }
  CellBits operator-(const CellBits& other) const {
    return zip(other, [](uint64_t a, uint64_t b) { return a & ~b; });
  }

  // Each cell's number plus `step`, or less it. A step is from 1 to 63.
  CellBits raised(int step) const {
    CellBits set;
    for (int i = 0; i < kWords; ++i)
      set.words_[i] = words_[i] << step | (i > 0 ? words_[i - 1] >> (64 - step) : 0);
    return set;
  }
  CellBits lowered(int step) const {
    CellBits set;
    for (int i = 0; i < kWords; ++i)
      set.words_[i] = words_[i] >> step | (i + 1 < kWords ? words_[i + 1] << (64 - step) : 0);
    return set;
  }
  // The cells that have a neighbour in the set, the border's too.
  CellBits around(int stride) const {
    return raised(1) | lowered(1) | raised(stride) | lowered(stride);
  }
  // Those that have two or more.
  CellBits twice_around(int stride) const {
    const CellBits left = raised(1);
    const CellBits right = lowered(1);
    const CellBits above = raised(stride);
    const CellBits below = lowered(stride);
    return (left & right) | (above & below) | ((left | right) & (above | below));
  }
  // Those that have three or four.
  CellBits thrice_around(int stride) const {
    const CellBits left = raised(1);
    const CellBits right = lowered(1);
    const CellBits above = raised(stride);
    const CellBits below = lowered(stride);
    return (left & right & (above | below)) | (above & below & (left | right));
  }
  // With all that it can reach through `open`.
  CellBits flooded(const CellBits& open, int stride) const {
    for (CellBits reached = *this;;) {
      const CellBits next = (reached.around(stride) & open) - reached;
      if (!next.any()) return reached;
      reached = reached | next;
    }
  }

 private:
  template <int>
  friend class CellBits;

  static int word_of(Cell cell) { return cell >> 6; }
  static uint64_t bit_of(Cell cell) { return uint64_t{1} << (cell & 63); }
  static uint64_t without_first(uint64_t word) { return word & (word - 1); }

  static CellBits slice(const Slices& slices, Cell cell) {
    const uint64_t* words = &slices[((cell & 63) + 1) * kSliceSpacing - word_of(cell)];
    CellBits set;
    for (int i = 0; i < kWords; ++i) set.words_[i] = words[i];
    return set;
  }

  template <typename Combine>
  CellBits zip(const CellBits& other, Combine combine) const {
    CellBits set;
    for (int i = 0; i < kWords; ++i) set.words_[i] = combine(words_[i], other.words_[i]);
    return set;
  }

  std::array<uint64_t, kWords> words_ = {};
};

using CellSet = CellBits<kMostCellWords>;

// Gives work.operator()<kWords>(), with few more words than so many cells need.
template <typename Work>
auto with_words_for(int cell_count, Work work) {
  // These hold 9x9, 13x13 and 19x19.
  if (cell_count <= 2 * 64) return work.template operator()<2>();
  if (cell_count <= 4 * 64) return work.template operator()<4>();
  if (cell_count <= 7 * 64) return work.template operator()<7>();
  return work.template operator()<kMostCellWords>();
}

}  // namespace keima
