#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>

#include "base/random.h"
#include "match/rating/standings.h"

namespace keima {
namespace {

double expected_score(double elo) { return 1 / (1 + std::pow(10, -elo / 400)); }

struct League {
  const char* name;
  int players;
  int reach;    // Each meets this many of those after it.
  int games;    // With each colour.
  double step;  // The mean gap between neighbours.
  double black_advantage;
  double draw_rate;  // Between equals.
};

// Scores follow Elo's curve exactly, and draws follow another law than the fitted model's.
Tally simulate(const League& league, int black, int white, double lead, Random& random) {
  const double score = expected_score(lead + league.black_advantage);
  const double draw = 4 * league.draw_rate * score * (1 - score);
  Tally tally{black, white};
  for (int game = 0; game < league.games; ++game) {
    const double luck = random.uniform();
    ++(luck < draw ? tally.draws : luck < score + draw / 2 ? tally.black_wins : tally.white_wins);
  }
  return tally;
}

struct Season {
  std::vector<double> truth;
  std::vector<Tally> tallies;
};

Season simulate(const League& league, Random& random) {
  std::vector<double> truth(league.players);
  for (int i = 1; i < league.players; ++i)
    truth[i] = truth[i - 1] + 2 * league.step * random.uniform();
  std::vector<Tally> tallies;
  for (int a = 0; a < league.players; ++a) {
    for (int b = a + 1; b < std::min(league.players, a + 1 + league.reach); ++b) {
      tallies.push_back(simulate(league, a, b, truth[a] - truth[b], random));
      tallies.push_back(simulate(league, b, a, truth[b] - truth[a], random));
    }
  }
  return {truth, tallies};
}

TEST(Elo, IntervalsCoverTheTruth95PercentOfTheTime) {
  for (const League& league :
       {League{"a pair", 2, 1, 50, 80, 0, 0}, League{"a short match", 2, 1, 10, 50, 30, 0.1},
        League{"a round robin", 6, 5, 20, 50, 60, 0.15},
        League{"many draws", 4, 3, 50, 40, -40, 0.4}, League{"a ladder", 12, 3, 8, 50, 20, 0.08},
        League{"a steep ladder", 14, 1, 8, 180, 20, 0.05}}) {
    Random random(hash_text(league.name));
    int covered = 0;
    int advantage_covered = 0;
    constexpr int kTrials = 2000;
    for (int trial = 0; trial < kTrials; ++trial) {
      const auto [truth, tallies] = simulate(league, random);
      const EloFit fit(league.players, tallies);
      const auto covers = [](const EloEstimate& estimate, double elo) {
        return estimate.low() <= elo && elo <= estimate.high();
      };
      const int player = 1 + trial % (league.players - 1);
      covered += covers(fit.difference(player, 0), truth[player]);
      advantage_covered += covers(fit.black_advantage(), league.black_advantage);
    }
    std::printf("%s: %.1f%% of ratings, %.1f%% of advantages\n", league.name,
                100.0 * covered / kTrials, 100.0 * advantage_covered / kTrials);
    EXPECT_NEAR(100.0 * covered / kTrials, 95, 2) << league.name;
    EXPECT_NEAR(100.0 * advantage_covered / kTrials, 95, 2) << league.name;
  }
}

// Training plays a chain of short matches, and `rate` adds distant pairs. Both must measure alike.
TEST(Elo, ALaddersHeightDoesNotDependOnWhoMet) {
  for (const int reach : {1, 2, 12}) {
    const League league{"", 20, reach, 8, 170, 20, 0};
    Random random(reach);
    double fitted = 0;
    double height = 0;
    for (int trial = 0; trial < 500; ++trial) {
      const auto [truth, tallies] = simulate(league, random);
      fitted += EloFit(league.players, tallies).difference(league.players - 1, 0).elo;
      height += truth.back();
    }
    EXPECT_NEAR(fitted / height, 1, 0.03) << reach;
  }
}

// Each player beats the one before it by 14 to 2.
std::vector<Tally> steep_chain(int players) {
  std::vector<Tally> tallies;
  for (int player = 1; player < players; ++player) {
    tallies.push_back({player, player - 1, 7, 1, 0});
    tallies.push_back({player - 1, player, 1, 7, 0});
  }
  return tallies;
}

TEST(Elo, APlayerWithSweepsOnBothSidesMayBeAnywhereBetween) {
  for (const auto& [wins, losses] : {std::pair{8, 7}, {7, 8}}) {
    std::vector<Tally> tallies = steep_chain(9);
    tallies.insert(
        tallies.end(),
        {{9, 0, wins, 0, 0}, {0, 9, 0, wins, 0}, {9, 8, 0, losses, 0}, {8, 9, losses, 0, 0}});
    const EloFit fit(10, tallies);
    const double top = fit.difference(8, 0).elo;
    EXPECT_NEAR(fit.difference(9, 0).elo / top, 0.5, 0.1);
    EXPECT_LT(fit.difference(9, 0).low() / top, 0.1);
    EXPECT_GT(fit.difference(9, 0).high() / top, 0.9);
  }
}

TEST(Elo, AnExpectedSweepOfADistantPlayerChangesLittle) {
  std::vector<Tally> tallies = steep_chain(8);
  const double before = EloFit(8, tallies).difference(7, 0).elo;
  EXPECT_NEAR(before, 7 * 400 * std::log10(14.5 / 2.5), 25);
  tallies.push_back({7, 0, 8, 0, 0});
  tallies.push_back({0, 7, 0, 8, 0});
  EXPECT_NEAR(EloFit(8, tallies).difference(7, 0).elo, before, 1);
}

TEST(Elo, AgreesWithTheTextbookForTwoPlayers) {
  const EloFit fit(2, std::vector<Tally>{{0, 1, 3750, 1250, 0}, {1, 0, 1250, 3750, 0}});
  EXPECT_NEAR(fit.difference(0, 1).elo, 400 * std::log10(3), 0.1);
  EXPECT_NEAR(fit.difference(0, 1).deviation, 400 / std::log(10) / std::sqrt(10'000 * 0.75 * 0.25),
              0.01);
  EXPECT_NEAR(fit.black_advantage().elo, 0, 0.01);
  // The chess programmers' formula for LOS: Φ((wins - losses) / √(wins + losses)).
  const EloFit close(2, std::vector<Tally>{{0, 1, 105, 95, 50}, {1, 0, 95, 105, 50}});
  EXPECT_NEAR(close.difference(0, 1).chance_positive(), 0.8413, 0.005);
}

TEST(Elo, TellsBlacksAdvantageFromStrength) {
  // Player 0 wins most games only because it is nearly always Black.
  const EloFit fit(2, std::vector<Tally>{{0, 1, 7000, 3000, 0}, {1, 0, 700, 300, 0}});
  EXPECT_NEAR(fit.difference(0, 1).elo, 0, 1);
  EXPECT_NEAR(fit.black_advantage().elo, 400 * std::log10(7.0 / 3), 1);
}

TEST(Elo, ExtremeResultsGiveFiniteRatings) {
  double weaker_evidence = 0;
  for (const int64_t games : {1, 10, 1000, 1'000'000}) {
    const EloEstimate unbeaten =
        EloFit(2, std::vector<Tally>{{0, 1, games, 0, 0}, {1, 0, 0, games, 0}}).difference(0, 1);
    EXPECT_GT(unbeaten.elo, weaker_evidence);
    EXPECT_LT(unbeaten.high(), 4000);
    weaker_evidence = unbeaten.elo;
    const EloEstimate drawn =
        EloFit(2, std::vector<Tally>{{0, 1, 0, 0, games}, {1, 0, 0, 0, games}}).difference(0, 1);
    EXPECT_NEAR(drawn.elo, 0, 1e-3);
    EXPECT_TRUE(drawn.deviation > 0 && drawn.deviation < 1000) << drawn.deviation;
  }
}

TEST(Standings, GroupsThatNeverMetAreRatedApart) {
  const std::vector<GameResult> results = {
      {"a", "b", 1, 1}, {"b", "a", 1, 0.5}, {"c", "d", 1, 0}, {"d", "e", 1, 1, true}};
  const Standings standings = make_standings(results, {"idle"}, {"b", 1500});
  EXPECT_EQ(standings.groups, 3);
  EXPECT_EQ(standings.find("b")->estimate.low(), 1500);
  EXPECT_GT(standings.find("a")->estimate.elo, 1500);
  EXPECT_EQ(standings.find("a")->points, 1.5);
  EXPECT_EQ(standings.find("d")->estimate.elo, 0);
  EXPECT_EQ(standings.find("c")->group, 1);
  EXPECT_EQ(standings.find("e")->forfeits, 1);
  EXPECT_FALSE(standings.find("b")->superiority_to_next);
}

TEST(Standings, ResultsAreReadAsProgramsWriteThem) {
  const auto points = [](const char* result) {
    const auto game =
        result_of({.shape = {9, 9}, .black_name = "b", .white_name = "w", .result = result});
    return game ? game->black_points : -1;
  };
  for (const char* win : {"B+R", "b+0.5", "B+", "B+Resign", "Black wins", "B + 10"})
    EXPECT_EQ(points(win), 1) << win;
  for (const char* loss : {"W+T", "W+0,5", "W+F"}) EXPECT_EQ(points(loss), 0) << loss;
  for (const char* draw : {"0", "Draw", "JIGO", "W+0.0"}) EXPECT_EQ(points(draw), 0.5) << draw;
  for (const char* none : {"", "?", "Void", "Both lost", "Black resigned", "White lost"})
    EXPECT_EQ(points(none), -1) << none;
}

}  // namespace
}  // namespace keima
