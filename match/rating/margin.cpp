#include "match/rating/margin.h"

#include <algorithm>
#include <cmath>

#include "match/rating/student.h"

namespace keima {
namespace {

// A few games that end alike do not prove that all would.
constexpr double kLeastVariance = 1;

}  // namespace

Margin Margin::operator+(const Margin& other) const {
  return {points + other.points, std::hypot(deviation, other.deviation)};
}

void MarginSums::add(bool as_black, double lead) {
  Sums& sums = by_colour_[as_black ? 0 : 1];
  ++sums.games;
  sums.leads += lead;
  sums.squares += lead * lead;
}

std::optional<Margin> MarginSums::margin() const {
  double mean = 0;
  double scatter = 0;
  double freedom = 0;
  double share_of_variance = 0;
  for (const Sums& sums : by_colour_) {
    if (sums.games < 2) return std::nullopt;
    mean += sums.leads / sums.games / 2;
    scatter += sums.squares - sums.leads * sums.leads / sums.games;
    freedom += sums.games - 1;
    share_of_variance += 1 / (4 * sums.games);
  }
  const double variance = std::max(scatter / freedom, kLeastVariance);
  return Margin{mean,
                student_factor(std::llround(freedom)) * std::sqrt(variance * share_of_variance)};
}

}  // namespace keima
