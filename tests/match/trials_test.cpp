#include "match/rating/trials.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/random.h"
#include "match/rating/student.h"

namespace keima {
namespace {

constexpr double kPointsPerElo = 0.03;

// A game's lead is logistic about the difference in strength, which gives Elo's chance of a win.
PairScore simulated_match(double elo, int games, Random& random) {
  PairScore pair;
  for (int game = 0; game < games; ++game) {
    const double lot = random.uniform();
    const double lead = kPointsPerElo * (elo + 400 * std::log10(lot / (1 - lot)));
    ++(lead > 0 ? pair.wins : pair.losses);
    pair.leads.add(game % 2 == 0, lead);
  }
  return pair;
}

// Each opponent has the Elo that `opponents` gives.
TrialScores simulated_trial(double elo, double spread, int seeds, int games,
                            const std::vector<double>& opponents, Random& random) {
  TrialScores trial(seeds);
  for (RunScores& run : trial) {
    const double own = elo + spread * random.normal();
    for (const double opponent : opponents)
      run.push_back(simulated_match(own - opponent, games, random));
  }
  return trial;
}

bool covers(const auto& estimate, double truth) {
  return estimate.low() <= truth && truth <= estimate.high();
}

struct Simulation {
  int seeds;
  int games;
  double spread;
  double other_spread;
};

class TrialCoverage : public testing::TestWithParam<Simulation> {};

TEST_P(TrialCoverage, IntervalsCoverTheTruthAboutNineteenTimesInTwenty) {
  constexpr int kRepeats = 4000;
  constexpr double kFirst = -40;
  constexpr double kSecond = 60;
  const auto [seeds, games, spread, other_spread] = GetParam();
  Random random(seeds + games);
  std::array<int, 5> covered = {};
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const TrialScores first = simulated_trial(kFirst, spread, seeds, games, {0}, random);
    const TrialScores second = simulated_trial(kSecond, other_spread, seeds, games, {0}, random);
    const TrialRating rating = rate_trials({first, second})[1];
    covered[0] += covers(rating.strength.elo, kSecond);
    covered[1] += covers(*rating.strength.margin, kPointsPerElo * kSecond);
    covered[2] += covers(rating.gain->elo, kSecond - kFirst);
    covered[3] += covers(*rating.gain->margin, kPointsPerElo * (kSecond - kFirst));
    const std::vector<double> two = {0, 300};
    const TrialScores third = simulated_trial(kFirst, spread, seeds, games, two, random);
    const TrialScores fourth = simulated_trial(kSecond, other_spread, seeds, games, two, random);
    covered[4] += covers(rate_trials({third, fourth})[1].gain->elo, kSecond - kFirst);
  }
  for (size_t i = 0; i < covered.size(); ++i) {
    const double share = covered[i] / double{kRepeats};
    RecordProperty("coverage_" + std::to_string(i), std::to_string(share));
    EXPECT_NEAR(share, 0.95, 0.02) << "interval " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Spreads, TrialCoverage,
                         testing::Values(Simulation{2, 100, 100, 100}, Simulation{3, 100, 0, 0},
                                         Simulation{3, 100, 100, 100}, Simulation{3, 40, 150, 150},
                                         Simulation{3, 100, 50, 100}, Simulation{6, 60, 80, 80}));

TEST(Trials, StudentsPointsAreThoseOfThePublishedTable) {
  for (const auto [freedom, point] :
       {std::pair{1, 12.706}, {4, 2.776}, {5, 2.571}, {10, 2.228}, {30, 2.042}, {120, 1.980}})
    EXPECT_NEAR(1.96 * student_factor(freedom) / point, 1, 0.01) << freedom;
}

TEST(Trials, TheMarginDecidesWhereEveryGameIsLost) {
  Random random(1);
  const TrialScores weak = simulated_trial(-3000, 50, 3, 20, {0}, random);
  const TrialScores less_weak = simulated_trial(-2000, 50, 3, 20, {0}, random);
  const TrialRating rating = rate_trials({weak, less_weak})[1];
  EXPECT_EQ(rating.gain->elo.elo, 0);
  EXPECT_GT(rating.gain->elo.high(), 300);
  EXPECT_TRUE(rating.is_judged_by_margin);
  EXPECT_EQ(rating.verdict, GainVerdict::stronger);
  EXPECT_EQ(rate_trials({less_weak, weak})[1].verdict, GainVerdict::weaker);
}

TEST(Trials, AnOpponentWhoWinsEveryGameHardlyShrinksAGain) {
  Random random(2);
  const std::vector<double> opponents = {0, 3000};
  const TrialScores first = simulated_trial(0, 0, 10, 20'000, opponents, random);
  const TrialScores second = simulated_trial(200, 0, 10, 20'000, opponents, random);
  const TrialRating rating = rate_trials({first, second})[1];
  EXPECT_NEAR(rating.gain->elo.elo, 200, 5);
  EXPECT_FALSE(rating.is_judged_by_margin);
  EXPECT_EQ(rating.verdict, GainVerdict::stronger);
}

}  // namespace
}  // namespace keima
