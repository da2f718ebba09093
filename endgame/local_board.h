#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/cell_map.h"

// A part of the board that is bounded by stones which cannot be captured.
namespace keima {

using LocalBits = CellBits<2>;
constexpr int kNoPoint = -1;

// All that matters to play there. Stones that become safe, and territory that becomes certain,
// leave it, so that many orders of moves lead to one state.
struct LocalState {
  LocalBits open;
  std::array<LocalBits, 2> stones;
  std::array<LocalBits, 2> walled;  // The open points next to a safe stone of that colour.

  LocalBits empty() const { return open - stones[0] - stones[1]; }
  uint64_t hash() const;
  bool operator==(const LocalState&) const = default;
};

struct LocalStep {
  LocalState state;
  int gain = 0;       // Black's, in prisoners and territory that has left the state.
  int ko = kNoPoint;  // Where taking back would be a ko.
  LocalBits captured = {};
  std::array<LocalBits, 2> secured = {};  // What has left it, by its owner.
};

// Numbers the points within the bounding box of a region.
class LocalBoard {
 public:
  // Nothing if the box is too large. `safe` has the owner of every point around the region.
  static std::optional<LocalBoard> around(const Board& board, const CellSet& region,
                                          const Owners& safe);

  // The position as it stands, with what is certain already taken out.
  const LocalStep& start() const { return start_; }
  int stride() const { return stride_; }
  Move move(int point) const { return Move::at(left_ + point % stride_, top_ + point / stride_); }
  int point(Move move) const { return (move.y() - top_) * stride_ + move.x() - left_; }
  std::vector<Move> moves(const LocalBits& points) const;

  // The point must be empty. Nothing for a suicide. Ko is the caller's concern.
  std::optional<LocalStep> play(const LocalState& state, int point, Color player) const;
  // Whether the points that are not next to the wall of that player's opponent could be two eyes.
  bool has_room_to_live(const LocalState& state, const LocalBits& part, Color player) const;

 private:
  void secure(LocalStep& step, const LocalBits& points, Color owner) const;
  LocalBits pass_alive_stones(const LocalState& state, Color owner) const;
  void settle(LocalStep& step) const;

  int left_ = 0;
  int top_ = 0;
  int stride_ = 0;
  LocalStep start_;
};

}  // namespace keima
