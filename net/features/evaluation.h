#pragma once

#include <vector>

namespace keima {

// What a game is expected to come to, for one player.
struct Value {
  float win = 0;
  float draw = 0;
  float score = 0;  // The final lead, after komi.

  float loss() const { return 1 - win - draw; }
  float winrate() const { return win + draw / 2; }
  Value for_opponent() const { return {loss(), draw, -score}; }
  static Value of_result(float lead) { return {lead > 0 ? 1.0F : 0, lead == 0 ? 1.0F : 0, lead}; }

  bool operator==(const Value&) const = default;
};

// For the side to move, in the order of Shape::index.
struct Evaluation {
  std::vector<float> policy;  // Logits. Those of illegal moves mean nothing.
  Value value;
  std::vector<float> ownership;  // From -1 to 1. Empty unless it was asked for.
};

}  // namespace keima
