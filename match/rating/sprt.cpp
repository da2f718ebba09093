// A generalised SPRT: each hypothesis fixes only the mean score, and takes the likeliest
// distribution of pairs that has that mean.

#include "match/rating/sprt.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace keima {
namespace {

// An outcome that has not been seen keeps a trace of weight, so that every mean is possible.
constexpr double kUnseenWeight = 1e-3;

// That distribution divides each observed share by 1 + tilt · (its score - the mean).
double log_likelihood(const std::array<int64_t, 5>& counts, double elo) {
  const double mean = 1 / (1 + std::pow(10, -elo / 400));
  const auto sum = [&](auto term) {
    double total = 0;
    for (int i = 0; i < 5; ++i) {
      total += std::max(static_cast<double>(counts[i]), kUnseenWeight) * term(i / 4.0 - mean);
    }
    return total;
  };
  double low = -1 / (1 - mean);
  double high = 1 / mean;
  for (int halving = 0; halving < 40; ++halving) {
    const double tilt = (low + high) / 2;
    (sum([&](double excess) { return excess / (1 + tilt * excess); }) > 0 ? low : high) = tilt;
  }
  return -sum([&](double excess) { return std::log1p((low + high) / 2 * excess); });
}

}  // namespace

void Sprt::add_pair(double points) {
  if (verdict() != Verdict::open) return;
  ++counts_.at(std::lround(2 * points));
  ratio_ = log_likelihood(counts_, options_.elo1) - log_likelihood(counts_, options_.elo0);
}

Sprt::Verdict Sprt::verdict() const {
  if (ratio_ >= upper_bound()) return Verdict::elo1;
  return ratio_ <= lower_bound() ? Verdict::elo0 : Verdict::open;
}

double Sprt::lower_bound() const { return std::log(options_.beta / (1 - options_.alpha)); }

double Sprt::upper_bound() const { return std::log((1 - options_.beta) / options_.alpha); }

int64_t Sprt::pairs() const { return std::reduce(counts_.begin(), counts_.end()); }

}  // namespace keima
