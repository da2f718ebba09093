#pragma once

#include <nlohmann/json.hpp>
#include <set>

#include "match/rating/sprt.h"
#include "match/schedule.h"

namespace keima {

// A sequential probability ratio test, fed with a pairing's rounds in order. Taking them as they
// end would favour whoever wins short games.
class SprtWatch {
 public:
  SprtWatch(const SprtOptions& options, Pairing pairing)
      : test_(options), pairing_(std::move(pairing)) {}

  // Takes in the rounds that are complete. True once there is a verdict, or will never be one.
  bool update(const MatchFolder& folder);

  const Sprt& test() const { return test_; }
  const Pairing& pairing() const { return pairing_; }
  // Whether the players have long played only rounds that they had played before.
  bool only_repeats() const;
  nlohmann::ordered_json to_json() const;

 private:
  Sprt test_;
  Pairing pairing_;
  int rounds_ = 0;
  int repeats_in_a_row_ = 0;
  std::set<uint64_t> seen_;
};

}  // namespace keima
