#pragma once

#include "api/players.h"
#include "app/compare/comparison.h"
#include "app/compare/comparison_folder.h"

namespace keima {

// The games of a comparison's runs against their common opponents. The folder must outlive it.
class TrialMatches {
 public:
  // Tries the opponents, so that a fault shows before the training. With none, they are the usual
  // two.
  TrialMatches(const ComparisonFolder& folder, Conditions conditions, GivenSettings settings,
               std::vector<Entrant> opponents, int64_t games);

  const Conditions& conditions() const { return conditions_; }
  // Plays the games that the folder lacks, and rates the trials. Nothing if a signal stopped it.
  std::optional<Comparison> play(const std::vector<TrialSetup>& trials,
                                 const std::vector<int64_t>& seeds) const;

 private:
  const ComparisonFolder& folder_;
  Conditions conditions_;
  GivenSettings settings_;
  std::vector<Entrant> opponents_;
  int64_t games_;
};

}  // namespace keima
