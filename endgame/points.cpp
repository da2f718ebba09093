#include "endgame/points.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace keima {

Points to_points(double value) {
  constexpr int kSteps = 9600;
  return std::llround(value * kSteps) * (kPoint / kSteps);
}

bool is_exact(Points points) { return points % (256 * 9) == 0; }

std::string fraction_text(Points points) {
  const int64_t common = std::gcd(points, kPoint);
  if (common == kPoint) return fmt::to_string(points / kPoint);
  return fmt::format("{}/{}", points / common, kPoint / common);
}

}  // namespace keima
