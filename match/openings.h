#pragma once

#include <unordered_set>

#include "base/os/files.h"
#include "base/random.h"
#include "match/conditions.h"

namespace keima {

// The distinct openings in the game records under a path. A record is cut to the conditions'
// opening moves if it has a result, or if `always_cut`. Throws if one does not suit the conditions.
std::vector<SgfGame> read_book(const Path& path, const Conditions& conditions, bool always_cut);

// The starts of one pairing's rounds. None comes twice, even under a symmetry, while others are
// left. The conditions must outlive it.
class Openings {
 public:
  Openings(const Conditions& conditions, uint64_t seed) : conditions_(conditions), random_(seed) {}

  SgfGame next();

 private:
  SgfGame next_of_book();
  SgfGame sample();

  const Conditions& conditions_;
  Random random_;
  std::vector<int> unused_;
  std::unordered_set<uint64_t> sampled_;
};

}  // namespace keima
