#include "base/random.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace keima {

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

double Random::gumbel() { return -std::log(-std::log(uniform())); }

// Marsaglia and Tsang (2000), which needs a shape of 1 or more.
double Random::gamma(double shape) {
  const double boost = shape < 1 ? std::pow(uniform(), 1 / shape) : 1;
  const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  while (true) {
    const double x = normal();
    const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return boost * d * v;
  }
}

int Random::pick(std::span<const float> weights) {
  double left = uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  int picked = 0;
  for (int i = 0; i < weights.size() && left > 0; ++i) {
    if (weights[i] > 0) picked = i;
    left -= weights[i];
  }
  return picked;
}

uint64_t fresh_seed() {
  std::random_device device;
  const uint64_t high = device();
  return high << 32 | device();
}

}  // namespace keima
