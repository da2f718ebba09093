#include "core/pass_alive.h"

#include <algorithm>
#include <array>
#include <span>

namespace keima {
namespace {

// Regions are the connected parts of all that is not the player's stones.
template <int kWords>
class Benson {
 public:
  using Set = CellBits<kWords>;

  Benson(const Board& board, Color player, bool suicide_allowed)
      : board_(board),
        player_(player),
        stride_(board.stride()),
        stones_(board.stones(player)),
        rest_(Set(board.points()) - stones_),
        inner_(rest_ - stones_.around(stride_)),
        // By suicide the opponent can empty the points that it holds, so those count too.
        counted_(suicide_allowed ? rest_ : rest_ - Set(board.stones(opponent(player)))) {}

  Set area() {
    find_eyes();
    const Set alive = living_chains();
    return alive.any() ? alive | territory() : alive;
  }

 private:
  // A region of which every counted point touches this chain.
  struct Eye {
    int16_t chain;
    int16_t start;  // One of its points.
  };

  Set region_at(Cell cell) const { return Set::only(cell).flooded(rest_, stride_); }

  void find_eyes() {
    const Set single = counted_ - rest_.around(stride_);
    single.for_each([&](Cell cell) {
      for (const Cell chain : board_.adjacent_chains(cell)) {
        eyes_[eye_count_] = {static_cast<int16_t>(chain), static_cast<int16_t>(cell)};
        eye_count_ += static_cast<int>(chain != kNoCell);
      }
    });
    const Set roomy = (inner_ & counted_).flooded(rest_, stride_);
    for (Set left = counted_ - single - roomy; left.any();) {
      const Cell start = left.first();
      const Set points = region_at(start) & counted_;
      left = left - points;
      for (const Cell chain : board_.adjacent_chains(start)) {
        if (board_.at(chain) != player_) continue;
        bool is_vital = true;
        points.for_each([&](Cell cell) { is_vital &= board_.touches_chain(cell, chain); });
        if (is_vital)
          eyes_[eye_count_++] = {static_cast<int16_t>(chain), static_cast<int16_t>(start)};
      }
    }
  }

  // An eye counts only while every chain around it has two.
  Set living_chains() {
    for (std::span<Eye> eyes(eyes_.data(), eye_count_);;) {
      Set once;
      Set twice;
      for (const Eye eye : eyes) {
        twice = twice | (once & Set::only(eye.chain));
        once = once | Set::only(eye.chain);
      }
      if (!twice.any()) return {};
      const Set alive = twice.flooded(stones_, stride_);
      unsafe_ = (((stones_ - alive).around(stride_) & rest_) | unsafe_).flooded(rest_, stride_);
      const auto lost =
          std::ranges::remove_if(eyes, [&](Eye eye) { return unsafe_.has(eye.start); });
      if (lost.empty()) return alive;
      eyes = eyes.first(eyes.size() - lost.size());
    }
  }

  // Two eyes need two points that touch none of the player's stones.
  Set territory() const {
    Set safe = rest_ - unsafe_;
    for (Set left = inner_ & safe; left.any();) {
      const Cell start = left.first();
      const Set region = region_at(start);
      if (((region & inner_) - Set::only(start)).any()) safe = safe - region;
      left = left - region;
    }
    return safe;
  }

  const Board& board_;
  Color player_;
  int stride_;
  Set stones_;
  Set rest_;
  Set inner_;
  Set counted_;
  Set unsafe_;  // The regions beside a chain that is known to be mortal.
  std::array<Eye, 2 * 64 * kWords> eyes_;
  int eye_count_ = 0;
};

}  // namespace

CellSet pass_alive_cells(const Board& board, Color player, bool suicide_allowed) {
  return with_words_for(board.cell_count(), [&]<int kWords>() {
    return CellSet(Benson<kWords>(board, player, suicide_allowed).area());
  });
}

Owners pass_alive_area(const Board& board, bool suicide_allowed) {
  Owners owners(board, Color::empty);
  for (const Color player : {Color::black, Color::white})
    pass_alive_cells(board, player, suicide_allowed).for_each([&](Cell cell) {
      owners[cell] = player;
    });
  return owners;
}

}  // namespace keima
