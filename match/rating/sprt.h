#pragma once

#include <array>
#include <cstdint>

namespace keima {

struct SprtOptions {
  double elo0 = 0;
  double elo1 = 0;
  double alpha = 0.05;  // The chance of accepting elo1 when elo0 is true.
  double beta = 0.05;   // The chance of accepting elo0 when elo1 is true.
};

// A sequential test of whether a player is elo0 or elo1 stronger than another. It takes pairs of
// games, since the two games of one opening are not independent.
class Sprt {
 public:
  enum class Verdict : uint8_t { open, elo0, elo1 };

  explicit Sprt(const SprtOptions& options) : options_(options) {}

  // The player's points from both games. Once there is a verdict, further pairs are ignored.
  void add_pair(double points);

  Verdict verdict() const;
  double log_likelihood_ratio() const { return ratio_; }
  double lower_bound() const;
  double upper_bound() const;
  const SprtOptions& options() const { return options_; }
  // How many pairs gave 0, 0.5, 1, 1.5 and 2 points.
  const std::array<int64_t, 5>& counts() const { return counts_; }
  int64_t pairs() const;

 private:
  SprtOptions options_;
  std::array<int64_t, 5> counts_{};
  double ratio_ = 0;
};

}  // namespace keima
