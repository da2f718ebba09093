#pragma once

#include <map>
#include <optional>
#include <string>

#include "train/rating/games.h"

// Whether a run is learning, by its rating games.
namespace keima {

// Of one generation over an earlier one.
struct Gain {
  int against = 0;
  EloEstimate elo;
  std::optional<Margin> margin;
};

struct Trend {
  enum class Direction : uint8_t { improving, unclear, worsening };

  int generation = 0;  // The newest that is rated.
  EloEstimate elo;     // Against the anchor.
  Gain gain;           // Over a generation of about half its age.

  Direction direction() const;
  // "improving", "no clear gain" or "getting worse".
  const char* words() const;
  std::string sentence() const;
};

// Each rated generation's, over the nearest earlier one that it has played.
std::map<int, Gain> neighbour_gains(const RatedRuns& rated, const RatedRun& run);
// Nothing until two generations have met.
std::optional<Trend> trend_of(const RatedRuns& rated, const RatedRun& run);

}  // namespace keima
