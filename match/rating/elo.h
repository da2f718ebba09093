#pragma once

#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

namespace keima {

constexpr double kEloPerLogit = 400 / std::numbers::ln10;

// The games of two players with fixed colours.
struct Tally {
  int black = 0;
  int white = 0;
  int64_t black_wins = 0;
  int64_t white_wins = 0;
  int64_t draws = 0;
};

struct EloEstimate {
  double elo = 0;
  double deviation = 0;

  // The 95% interval.
  double low() const { return elo - 1.96 * deviation; }
  double high() const { return elo + 1.96 * deviation; }
  double chance_positive() const;
};

// Bayesian Elo with draws and an advantage for Black. docs/matches.md gives the model.
class EloFit {
 public:
  static constexpr int kMaxPlayers = 2000;

  EloFit(int players, std::span<const Tally> tallies);

  // Players are in one group if a chain of games joins them. Groups are numbered from 0.
  int group(int player) const { return groups_[player]; }
  // The two must be in one group.
  EloEstimate difference(int player, int other) const;
  EloEstimate black_advantage() const;

 private:
  struct Term;
  EloEstimate estimate(const std::vector<Term>& terms) const;

  std::vector<int> groups_;
  std::vector<double> mode_;  // The ratings, the advantage and the margin of a draw, in logits.
  // For each of those, a vector whose dot product with another's is their covariance.
  std::vector<std::vector<double>> errors_;
};

}  // namespace keima
