#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace keima {

// The self-play that a network last learnt from.
struct SelfplayOrigin {
  int size = 0;                  // The longer side of the board that it trained for.
  std::vector<int> other_sizes;  // They include those of its earlier self-play.
  double komi = 0;
  std::string rules;  // A rule set's name.
  std::optional<std::pair<int, int>> rectangle =
      {};  // That board's width and height, if they differ.

  bool operator==(const SelfplayOrigin&) const = default;
};

// What a network says that it can do, beyond the inputs and heads that its graph shows. Code asks
// this, and never guesses from where a network came from. An untrained network claims nothing.
struct Metadata {
  std::optional<SelfplayOrigin> selfplay;  // Without it, no size or komi is known to be unsuitable.
  bool fixed_set = false;                  // It last learnt from a fixed set of games.
  // It has learnt games that end with dead stones on the board, and under territory rules.
  bool knows_endings = false;
  bool takes_playout_advantage = false;
  std::vector<std::string> teachers = {};  // Every network whose labels it has learnt from.

  bool operator==(const Metadata&) const = default;
};

}  // namespace keima
