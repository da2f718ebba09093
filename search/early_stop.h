#pragma once

#include "search/root_policy.h"

namespace keima {

// Whether so many more visits, and those in flight, would leave every other move with under half of
// the best one's visits. Where visits alone choose the move, it is enough that they leave it fewer.
bool is_decided(const Root& root, double visits_to_come);

}  // namespace keima
