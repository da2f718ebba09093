#pragma once

#include "search/search.h"

namespace keima {

// Whether so many more visits would leave every other move with under half of the best one's, or
// where visits alone decide, with fewer.
bool is_decided(const Search& search, double visits_to_come);

}  // namespace keima
