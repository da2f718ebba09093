#pragma once

#include <optional>
#include <string>

#include "net/model.h"

namespace keima {

// The self-play that a network last learnt from, as its note "trained_on" tells it.
struct TrainingOrigin {
  int size = 0;
  double komi = 0;
};

std::string origin_text(TrainingOrigin origin, const std::string& rules);
std::optional<TrainingOrigin> origin_of(const Model& model);

}  // namespace keima
