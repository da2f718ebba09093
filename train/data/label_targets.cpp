#include "train/data/label_targets.h"

#include <algorithm>
#include <cmath>

#include "net/graph/architecture.h"
#include "search/softmax.h"
#include "selfplay/game_record.h"

namespace keima {

bool target_from_outputs(const Head& head, Shape shape, const Label& label, size_t index,
                         std::span<float> target) {
  const std::vector<float>& outputs = label.others[index];
  if (outputs.size() != target.size()) return false;
  const float top = std::ranges::max(outputs);
  const auto fill = [&](const auto& from_output) {
    std::ranges::transform(outputs, target.begin(), from_output);
  };
  switch (head.loss) {
    case Loss::move_cross_entropy:
      fill([&](float logit) { return std::round(std::exp(logit - top) * TargetShare::kWhole); });
      break;
    case Loss::class_cross_entropy:
      std::ranges::copy(outputs, target.begin());
      softmax(target);
      break;
    case Loss::huber:
      fill([&](float x) { return head.in_points ? x * score_unit(shape.area()) : x; });
      break;
    case Loss::point_cross_entropy:
      fill([](float x) {
        return std::round(std::tanh(x) * Label::kOwnershipSteps) / Label::kOwnershipSteps;
      });
      break;
  }
  return true;
}

}  // namespace keima
