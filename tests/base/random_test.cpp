#include "base/random.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <numbers>

namespace keima {
namespace {

void expect_moments(const std::function<double()>& draw, double mean, double variance) {
  constexpr int kDraws = 200'000;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kDraws; ++i) {
    const double x = draw() - mean;
    sum += x;
    squares += x * x;
  }
  EXPECT_NEAR(sum / kDraws, 0, 0.015);
  EXPECT_NEAR(squares / kDraws / variance, 1, 0.05);
}

TEST(Random, MatchesThePublishedSplitMix64) { EXPECT_EQ(Random(0).next(), 0xe220a8397b1dcdafULL); }

TEST(Random, DistributionsHaveTheirTextbookMoments) {
  Random random(1);
  expect_moments([&] { return random.uniform(); }, 0.5, 1.0 / 12);
  expect_moments([&] { return random.normal(); }, 0, 1);
  expect_moments([&] { return random.gumbel(); }, std::numbers::egamma,
                 std::numbers::pi * std::numbers::pi / 6);
  expect_moments([&] { return random.gamma(0.15); }, 0.15, 0.15);
  expect_moments([&] { return random.gamma(2.5); }, 2.5, 2.5);
  const std::array<float, 4> weights = {0, 1, 0, 3};
  expect_moments([&] { return random.pick(weights); }, 2.5, 0.75);
}

}  // namespace
}  // namespace keima
