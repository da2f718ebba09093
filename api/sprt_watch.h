#pragma once

#include <nlohmann/json.hpp>
#include <set>

#include "app/command.h"
#include "match/rating/sprt.h"
#include "match/schedule.h"

namespace keima {

// The test that --sprt asks for, fed with a pairing's rounds in order. Taking them as they end
// would favour whoever wins short games.
class SprtWatch {
 public:
  static std::optional<SprtOptions> chosen(const CommandLine& line, const MatchOptions& match);

  SprtWatch(const SprtOptions& options, Pairing pairing)
      : test_(options), pairing_(std::move(pairing)) {}

  // Takes in the rounds that are complete. True once there is a verdict, or will never be one.
  bool update(const MatchFolder& folder);

  std::string progress_text() const;
  std::string verdict_text() const;
  nlohmann::ordered_json to_json() const;

 private:
  bool only_repeats() const;

  Sprt test_;
  Pairing pairing_;
  int rounds_ = 0;
  int repeats_in_a_row_ = 0;
  std::set<uint64_t> seen_;
};

}  // namespace keima
