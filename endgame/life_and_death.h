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
  std::vector<Move> assumed_safe = {};  // The stones around the problem that are not pass-alive.
};

struct ProblemAdvice {
  std::vector<Move> safe = {};  // The attacker's chains that are a wall, whatever they look like.
  // Whether the attacker's chain at that stone may itself be dead.
  std::function<bool(Move)> is_doubted = nullptr;
  // For the side to move, by Shape::index.
  std::function<std::vector<float>(const Position&)> policy = nullptr;
};

// The attacker's chains that have liberties on the open board are taken as safe. Throws if the
// target is no stone, or is not enclosed by them.
Solution solve_life_and_death(const Position& position, Move target, const ProblemAdvice& advice,
                              const std::function<bool()>& should_stop);

}  // namespace keima
