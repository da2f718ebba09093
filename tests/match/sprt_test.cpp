#include "match/rating/sprt.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>

#include "base/random.h"

namespace keima {
namespace {

// An opening favours one colour by up to `bias` of a point, so a pair's games are not independent.
double share_accepting_elo1(const SprtOptions& options, double elo, double bias, double draw_rate) {
  constexpr int kTrials = 3000;
  const double mean = 1 / (1 + std::pow(10, -elo / 400));
  Random random(7);
  const auto game = [&](double score) {
    const double draw = 4 * draw_rate * score * (1 - score);
    const double luck = random.uniform();
    return luck < draw ? 0.5 : luck < score + draw / 2 ? 1 : 0;
  };
  int accepted = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Sprt test(options);
    while (test.verdict() == Sprt::Verdict::open) {
      const double shift = bias * random.uniform();
      const double first = game(mean + shift);
      test.add_pair(first + game(mean - shift));
    }
    accepted += test.verdict() == Sprt::Verdict::elo1;
  }
  return static_cast<double>(accepted) / kTrials;
}

TEST(SlowSprt, KeepsItsErrorRates) {
  struct Case {
    SprtOptions options;
    double bias;
    double draw_rate;
  };
  for (const auto& [options, bias, draw_rate] :
       {Case{{0, 30}, 0, 0}, Case{{0, 50}, 0.4, 0.2}, Case{{-20, 20, 0.02, 0.1}, 0.2, 0.1},
        Case{{0, 150}, 0, 0.1}}) {
    const double alpha = share_accepting_elo1(options, options.elo0, bias, draw_rate);
    const double beta = 1 - share_accepting_elo1(options, options.elo1, bias, draw_rate);
    std::printf("%g to %g Elo: alpha %.3f of %g, beta %.3f of %g\n", options.elo0, options.elo1,
                alpha, options.alpha, beta, options.beta);
    for (const auto& [measured, stated] : {std::pair(alpha, options.alpha), {beta, options.beta}}) {
      EXPECT_LT(measured, stated + 2 * std::sqrt(stated / 3000)) << options.elo1;
      // A test that is far too careful wastes games.
      EXPECT_GT(measured, stated / 3) << options.elo1;
    }
  }
}

TEST(Sprt, ARunOfWinsHasTheBinomialRatioAndEndsTheTest) {
  Sprt test({0, 100});
  for (int pair = 0; pair < 50; ++pair) test.add_pair(2);
  const double step = std::log(2 / (1 + std::pow(10, -0.25)));
  EXPECT_EQ(test.verdict(), Sprt::Verdict::elo1);
  EXPECT_EQ(test.pairs(), std::ceil(std::log(19) / step));
  EXPECT_NEAR(test.log_likelihood_ratio(), static_cast<double>(test.pairs()) * step, 0.01);
}

}  // namespace
}  // namespace keima
