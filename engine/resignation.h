#pragma once

#include "core/position.h"
#include "net/features/evaluation.h"

namespace keima {

// One player's mind on whether to give up.
class Resignation {
 public:
  Resignation() = default;
  explicit Resignation(int hopeless_moves) : hopeless_moves_(hopeless_moves) {}

  int hopeless_moves() const { return hopeless_moves_; }
  // Takes each of its moves' values in turn. A threshold of 0 never resigns.
  bool should_resign(const Position& position, const Value& value, double threshold);

 private:
  int hopeless_moves_ = 0;
};

}  // namespace keima
