#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/graph/model.h"

namespace keima {

// The self-play that a network last learnt from, as its note "trained_on" tells it. The other
// sizes include those of its earlier self-play.
struct TrainingOrigin {
  int size = 0;
  double komi = 0;
  std::vector<int> other_sizes;
};

std::string origin_text(const TrainingOrigin& origin, const std::string& rules);
std::optional<TrainingOrigin> origin_of(const Model& model);

}  // namespace keima
