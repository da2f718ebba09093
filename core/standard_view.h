#pragma once

#include <optional>

#include "core/board.h"

namespace keima {

// One board that stands for all its reflections and rotations, in either colour. What is worked out
// on it, by chance or in the order of its points, cannot depend on how the board was laid.
class StandardView {
 public:
  // With `as_black`, that player is Black in the view. Otherwise the stones decide.
  explicit StandardView(const Board& original, std::optional<Color> as_black = {});

  const Board& board() const { return board_; }
  // In either direction.
  Color color(Color player) const { return swaps_ ? opponent(player) : player; }
  Move to_view(Move point) const;
  Move from_view(Move point) const;

 private:
  Board board_;
  int symmetry_ = 0;
  bool swaps_ = false;
  std::vector<Move> sources_;
};

}  // namespace keima
