#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/position.h"
#include "net/features/evaluation.h"

namespace keima {

// A position that a teacher is shown, in terms of the game that it comes from. A label costs far
// more than a move, so one game lends its boards to several kinds of position.
struct LabelView {
  uint32_t move = 0;  // How many moves of the game come before it.
  float komi = 0;
  // If there are any, the stones are set up anew under these rules, with no earlier moves. That is
  // how a problem or a count shows them.
  std::string fresh_rules = {};
  Color to_move = Color::black;
  std::vector<Move> detour = {};  // Moves that are played first, and that the game did not play.

  bool operator==(const LabelView&) const = default;
};

// A teacher's raw opinion of a position, for the side to move.
struct Label {
  static constexpr float kStepsPerLogit = 16;
  static constexpr uint8_t kNever = 255;  // For an illegal move, or one as unlikely.
  static constexpr float kOwnershipSteps = 64;

  LabelView view;
  Value value;
  std::vector<uint8_t> policy;  // By Shape::index: the steps by which its logit is below the best.
  std::vector<int8_t> ownership;
  // The outputs of each of GameRecord::other_heads. A head over moves has the pass last.
  std::vector<std::vector<float>> others;

  bool operator==(const Label&) const = default;
};

// `played` is the game after view.move moves. Throws if the view does not fit it.
Position viewed_position(const Position& played, const LabelView& view);
// It has no view, and no other heads.
Label make_label(const Position& position, const Evaluation& evaluation);

}  // namespace keima
