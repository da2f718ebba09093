#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/move.h"

namespace keima {

// Moves that an analysis must leave out until some depth. The root's moves are at depth 0.
class MoveBans {
 public:
  void avoid(Shape shape, Color player, std::span<const Move> moves, int until_depth) {
    std::vector<int>& depths = depths_[static_cast<int>(player)];
    depths.resize(shape.area() + 1);
    for (const Move move : moves)
      depths[shape.index(move)] = std::max(depths[shape.index(move)], until_depth);
    deepest_ = std::max(deepest_, until_depth);
  }

  void allow_only(Shape shape, Color player, std::span<const Move> moves, int until_depth) {
    std::vector<Move> others;
    for (int index = 0; index <= shape.area(); ++index) {
      if (std::ranges::count(moves, shape.move(index)) == 0) others.push_back(shape.move(index));
    }
    avoid(shape, player, others, until_depth);
  }

  bool forbids(Shape shape, Turn turn, int depth) const {
    const std::vector<int>& depths = depths_[static_cast<int>(turn.player)];
    return !depths.empty() && depth < depths[shape.index(turn.move)];
  }
  bool reach(int depth) const { return depth < deepest_; }

 private:
  std::array<std::vector<int>, 2> depths_;
  int deepest_ = 0;
};

}  // namespace keima
