#include "selfplay/label.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "core/rules_text.h"

namespace keima {

Position viewed_position(const Position& played, const LabelView& view) {
  Position position =
      view.fresh_rules.empty()
          ? played
          : Position(played.board(), parse_rules(view.fresh_rules), view.komi, view.to_move);
  position.set_rules(position.rules(), view.komi);
  position.set_to_move(view.to_move);
  for (const Move move : view.detour) {
    if (!position.is_legal(move)) throw Error("a move that leads to it is illegal");
    position.play(move);
  }
  return position;
}

Label make_label(const Position& position, const Evaluation& evaluation) {
  const Shape shape = position.shape();
  std::vector<Move> moves;
  position.legal_moves(moves);
  const auto logit = [&](Move move) { return evaluation.policy[shape.index(move)]; };
  const float best = logit(std::ranges::max(moves, {}, logit));

  Label label;
  label.value = evaluation.value;
  label.policy.assign(shape.area() + 1, Label::kNever);
  for (const Move move : moves) {
    const float steps = std::round((best - logit(move)) * Label::kStepsPerLogit);
    label.policy[shape.index(move)] = static_cast<uint8_t>(std::min<float>(steps, Label::kNever));
  }
  for (const float owner : evaluation.ownership)
    label.ownership.push_back(static_cast<int8_t>(std::round(owner * Label::kOwnershipSteps)));
  return label;
}

}  // namespace keima
