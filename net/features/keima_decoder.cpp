#include "net/features/keima_decoder.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "net/graph/architecture.h"
#include "net/graph/katago_format.h"

namespace keima {

KeimaDecoder::KeimaDecoder(const Model& model)
    : policy_(model.output_index("policy", true, 1)),
      pass_(model.output_index("pass", false, 1)),
      value_(model.output_index("value", false, 3)),
      score_(model.output_index("score", false, 1)),
      ownership_(model.output_index("ownership", true, 1)),
      scores_in_points_(model.decoder == katago::kOutputs) {}

OutputSet KeimaDecoder::outputs(bool with_ownership) const {
  OutputSet set = 0;
  for (const int output : {policy_, pass_, value_, score_, with_ownership ? ownership_ : policy_}) {
    if (!contains(set, output)) set |= OutputSet{1} << output;
  }
  return set;
}

void KeimaDecoder::decode(const Inference& inference, int row, Symmetry symmetry,
                          bool with_ownership, Evaluation& evaluation) const {
  const Shape shape{inference.input.width, inference.input.height};
  const int area = shape.area();

  const float* policy = &inference.outputs[policy_][row * area];
  evaluation.policy.resize(area + 1);
  for_each_image(shape, symmetry,
                 [&](int index, int image) { evaluation.policy[index] = policy[image]; });
  evaluation.policy[area] = inference.outputs[pass_][row];

  const float* logits = &inference.outputs[value_][row * 3];
  const float top = std::max({logits[0], logits[1], logits[2]});
  const float win = std::exp(logits[0] - top);
  const float draw = std::exp(logits[1] - top);
  const float total = win + draw + std::exp(logits[2] - top);
  const float unit = scores_in_points_ ? 1 - draw / total : score_unit(area);
  evaluation.value = {win / total, draw / total, inference.outputs[score_][row] * unit};

  if (!std::isfinite(total + evaluation.value.score) ||
      !std::ranges::all_of(evaluation.policy, [](float x) { return std::isfinite(x); })) {
    throw Error("the network gave an output that is not finite");
  }

  evaluation.ownership.resize(with_ownership ? area : 0);
  if (!with_ownership) return;
  const float* ownership = &inference.outputs[ownership_][row * area];
  for_each_image(shape, symmetry, [&](int index, int image) {
    evaluation.ownership[index] = std::tanh(ownership[image]);
  });
}

}  // namespace keima
