#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/position.h"

namespace keima {

enum class GroupStatus : uint8_t {
  lives,  // It becomes pass-alive, even if the attacker wins every ko.
  dies,   // It is captured, even if the defender has three ko threats.
  ko,     // It is captured only if the attacker wins a ko.
  seki,   // It can be neither captured nor made pass-alive.
  unknown,
};

struct Solution {
  GroupStatus status = GroupStatus::unknown;
  std::optional<Move> move = {};  // None if the side to move can get nothing.
  std::vector<Move> line = {};
  int64_t nodes = 0;
};

// A policy for the side to move, by Shape::index.
using MoveAdvice = std::function<std::vector<float>(const Position&)>;

// The attacker's chains that face the open board are taken as safe. Throws if the target is no
// stone, or is not enclosed by them. `advice` may be null.
Solution solve_life_and_death(const Position& position, Move target, const MoveAdvice& advice,
                              const std::function<bool()>& should_stop);

}  // namespace keima
