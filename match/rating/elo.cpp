// The model of Rao and Kupper (1967), as in Coulom's BayesElo, with Firth's (1993) correction for
// bias and Laplace's approximation.

#include "match/rating/elo.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>
#include <utility>

#include "base/error.h"
#include "match/rating/cholesky.h"

namespace keima {

struct EloFit::Term {
  size_t index;
  double factor;
};

namespace {

constexpr double kAdvantagePriorLogits = 400 / kEloPerLogit;
// For each pair in the first fit, which needs only to be finite.
constexpr double kFirstVirtualDraws = 0.1;

using Vectors = std::vector<std::vector<double>>;

// A concave function's value, slope and negated curvature at one point.
class Expansion {
 public:
  explicit Expansion(const std::vector<double>& at)
      : slope(at.size()), precision(at.size() * at.size()), at_(at) {}

  // Adds weight · log(sigmoid(the sum of the terms)).
  void add_outcome(double weight, std::initializer_list<std::pair<size_t, double>> terms) {
    double logit = 0;
    for (const auto& [index, factor] : terms) logit += factor * at_[index];
    const double miss = 1 / (1 + std::exp(logit));
    value += weight * (std::min(logit, 0.0) - std::log1p(std::exp(-std::abs(logit))));
    for (const auto& [row, factor] : terms) {
      slope[row] += weight * miss * factor;
      for (const auto& [column, other] : terms) {
        precision[row * at_.size() + column] += weight * miss * (1 - miss) * factor * other;
      }
    }
  }

  void add_single(size_t index, double own_value, double own_slope, double own_precision) {
    value += own_value;
    slope[index] += own_slope;
    precision[index * at_.size() + index] += own_precision;
  }

  void add_normal_prior(size_t index, double deviation) {
    const double weight = 1 / (deviation * deviation);
    add_single(index, -weight * at_[index] * at_[index] / 2, -weight * at_[index], weight);
  }

  std::vector<double> root() const {
    std::vector<double> matrix = precision;
    factorise(matrix, at_.size());
    return matrix;
  }

  // The columns of the root's inverse, whose dot products are the covariances.
  Vectors errors() const {
    const std::vector<double> lower = root();
    Vectors columns(at_.size(), std::vector<double>(at_.size()));
    for (size_t index = 0; index < at_.size(); ++index) {
      columns[index][index] = 1;
      solve_lower(lower, columns[index], index);
    }
    return columns;
  }

  double value = 0;
  std::vector<double> slope;
  std::vector<double> precision;

 private:
  std::span<const double> at_;
};

class Posterior {
 public:
  Posterior(int players, std::span<const Tally> tallies) : tallies_(tallies), opponents_(players) {
    for (const Tally& tally : tallies) {
      opponents_[tally.black].insert(tally.white);
      opponents_[tally.white].insert(tally.black);
      virtual_draws_[std::minmax(tally.black, tally.white)] = kFirstVirtualDraws;
    }
    groups_.assign(players, -1);
    for (int player = 0; player < players; ++player) {
      if (groups_[player] < 0) add_group(player);
    }
  }

  const std::vector<int>& groups() const { return groups_; }

  Expansion expand(const std::vector<double>& at) const {
    Expansion sum(at);
    add_games(at.back(), sum);
    for (const auto& [pair, draws] : virtual_draws_) {
      sum.add_outcome(draws / 2, {{pair.first, 1}, {pair.second, -1}});
      sum.add_outcome(draws / 2, {{pair.first, -1}, {pair.second, 1}});
    }
    // Games fix only differences, so holding one player of a group in place changes none.
    for (const int player : first_players_) sum.add_normal_prior(player, 1);
    sum.add_normal_prior(opponents_.size(), kAdvantagePriorLogits);
    return sum;
  }

  // Gives each pair as much of a virtual draw as its leverage: its own games' share of all that is
  // known about its gap. With less, a chain of short matches is rated too high, and a draw between
  // players far apart would pull the whole ladder together.
  void weigh_virtual_draws(const std::vector<double>& at) {
    const Expansion here = expand(at);
    const Vectors errors = here.errors();
    for (auto& [pair, draws] : virtual_draws_) {
      const auto [a, b] = pair;
      // Only the ratings' part, which takes the advantage and the margin as known.
      double variance = 0;
      for (size_t i = a; i < opponents_.size(); ++i)
        variance += (errors[a][i] - errors[b][i]) * (errors[a][i] - errors[b][i]);
      draws = -here.precision[a * at.size() + b] * variance;
    }
  }

 private:
  void add_group(int first) {
    groups_[first] = static_cast<int>(first_players_.size());
    first_players_.push_back(first);
    for (std::vector<int> open = {first}; !open.empty();) {
      const int player = open.back();
      open.pop_back();
      for (const int other : opponents_[player]) {
        if (std::exchange(groups_[other], groups_[first]) < 0) open.push_back(other);
      }
    }
  }

  // A draw is as likely as a win times a loss times (e^(2 · margin) - 1).
  void add_games(double margin, Expansion& sum) const {
    const size_t advantage = opponents_.size();
    const size_t margin_index = advantage + 1;
    // With the slope of -2 below, this keeps the margin above 0 and finite.
    double draws = 0.5;
    for (const Tally& tally : tallies_) {
      sum.add_outcome(static_cast<double>(tally.black_wins + tally.draws),
                      {{tally.black, 1}, {tally.white, -1}, {advantage, 1}, {margin_index, -1}});
      sum.add_outcome(static_cast<double>(tally.white_wins + tally.draws),
                      {{tally.black, -1}, {tally.white, 1}, {advantage, -1}, {margin_index, -1}});
      draws += static_cast<double>(tally.draws);
    }
    const double odds = std::expm1(2 * margin);
    sum.add_single(margin_index, draws * std::log(odds) - 2 * margin,
                   2 * draws * (1 + 1 / odds) - 2, 4 * draws * (1 + odds) / (odds * odds));
  }

  std::span<const Tally> tallies_;
  std::vector<std::set<int>> opponents_;
  std::map<std::pair<int, int>, double> virtual_draws_;  // They keep the unbeaten finite too.
  std::vector<int> groups_;
  std::vector<int> first_players_;
};

// The longest halving of Newton's step that leads uphill.
std::vector<double> step_uphill(const Posterior& posterior, const std::vector<double>& from,
                                double value, const std::vector<double>& step) {
  std::vector<double> to(from.size());
  for (int halvings = 0; halvings < 40; ++halvings) {
    for (size_t i = 0; i < from.size(); ++i) to[i] = from[i] + std::ldexp(step[i], -halvings);
    if (to.back() > 0 && posterior.expand(to).value >= value) return to;
  }
  return from;
}

std::vector<double> most_likely(const Posterior& posterior, std::vector<double> point) {
  for (int iteration = 0; iteration < 100; ++iteration) {
    const Expansion here = posterior.expand(point);
    std::vector<double> step = here.slope;
    solve(here.root(), step);
    if (std::transform_reduce(step.begin(), step.end(), here.slope.begin(), 0.0) < 1e-8) break;
    point = step_uphill(posterior, point, here.value, step);
  }
  return point;
}

}  // namespace

double EloEstimate::chance_positive() const {
  if (deviation == 0) return 0.5;
  return std::erfc(-elo / (deviation * std::numbers::sqrt2)) / 2;
}

EloFit::EloFit(int players, std::span<const Tally> tallies) : mode_(players + 2) {
  if (players > kMaxPlayers) {
    throw Error("{} players are more than the {} that can be rated", players, kMaxPlayers);
  }
  Posterior posterior(players, tallies);
  groups_ = posterior.groups();
  mode_.back() = 0.1;
  mode_ = most_likely(posterior, mode_);
  // Only once: repeated, it would drive a player with sweeps on both sides to one of them.
  posterior.weigh_virtual_draws(mode_);
  mode_ = most_likely(posterior, mode_);
  errors_ = posterior.expand(mode_).errors();
}

EloEstimate EloFit::difference(int player, int other) const {
  if (player == other) return {};
  return estimate({{static_cast<size_t>(player), 1}, {static_cast<size_t>(other), -1}});
}

EloEstimate EloFit::black_advantage() const { return estimate({{groups_.size(), 1}}); }

// Draws flatten the model's curve. Scaling by its slope gives a point of Elo its usual worth.
EloEstimate EloFit::estimate(const std::vector<Term>& terms) const {
  const double draw_rate = std::tanh(mode_.back() / 2);
  const double scale = kEloPerLogit * (1 - draw_rate * draw_rate);
  std::vector<double> error(mode_.size());
  const auto add_error = [&](size_t index, double slope) {
    for (size_t i = 0; i < error.size(); ++i) error[i] += slope * errors_[index][i];
  };
  double elo = 0;
  for (const Term& term : terms) elo += scale * term.factor * mode_[term.index];
  for (const Term& term : terms) add_error(term.index, scale * term.factor);
  add_error(mode_.size() - 1, -elo * draw_rate);
  return {elo, std::sqrt(std::transform_reduce(error.begin(), error.end(), error.begin(), 0.0))};
}

}  // namespace keima
