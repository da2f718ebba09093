#include "train/rating/trend.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace keima {
namespace {

struct Meeting {
  int later;
  int earlier;
  // The later one's, in turn as Black and as White.
  std::vector<double> leads;
};

std::vector<double> repeated(std::vector<double> leads, int times) {
  std::vector<double> all;
  for (int i = 0; i < times; ++i) all.insert(all.end(), leads.begin(), leads.end());
  return all;
}

RatedRuns rated_by(const std::vector<Meeting>& meetings) {
  RatedRuns rated;
  RatedRun& run = rated.runs.emplace_back(RatedRun{RunFolder("run"), "run"});
  std::vector<GameResult> results;
  for (const Meeting& meeting : meetings) {
    const std::string later = run.players[meeting.later] = fmt::format("gen{}", meeting.later);
    const std::string earlier = run.players[meeting.earlier] =
        fmt::format("gen{}", meeting.earlier);
    for (size_t game = 0; game < meeting.leads.size(); ++game) {
      const bool as_black = game % 2 == 0;
      const double lead = as_black ? meeting.leads[game] : -meeting.leads[game];
      results.push_back({.black = as_black ? later : earlier,
                         .white = as_black ? earlier : later,
                         .black_points = lead > 0 ? 1.0 : 0.0,
                         .lead = lead});
    }
  }
  rated.standings = make_standings(results, {}, {"gen0"});
  return rated;
}

Trend trend_by(const std::vector<Meeting>& meetings) {
  const RatedRuns rated = rated_by(meetings);
  return trend_of(rated, rated.runs.front()).value();
}

TEST(Trend, WinsGiveTheDirection) {
  EXPECT_STREQ(trend_by({{1, 0, repeated({5, 9, 3, 7, 2, -4}, 5)}}).words(), "improving");
  EXPECT_STREQ(trend_by({{1, 0, repeated({-5, -9, -3, -7, -2, 4}, 5)}}).words(), "getting worse");
  EXPECT_STREQ(trend_by({{1, 0, repeated({5, -9, -5, 9}, 8)}}).words(), "no clear gain");
}

TEST(Trend, PointsDecideWhereWhiteWinsEveryGame) {
  const Trend trend = trend_by({{1, 0, repeated({-2, 30, -4, 34}, 4)}});
  EXPECT_NEAR(trend.gain.elo.elo, 0, 1e-3);
  EXPECT_DOUBLE_EQ(trend.gain.margin.value().points, (-3 + 32) / 2.0);
  EXPECT_STREQ(trend.words(), "improving");
}

TEST(Trend, TheMarginHasStudentsInterval) {
  // The pooled variance is 2 · 20 / 6, and Student's point for 6 degrees of freedom is 2.447.
  const Margin margin = trend_by({{1, 0, {1, 11, 3, 13, 5, 15, 7, 17}}}).gain.margin.value();
  EXPECT_DOUBLE_EQ(margin.points, 9);
  EXPECT_NEAR(margin.high() - 9, 2.447 * std::sqrt(40.0 / 6 / 8), 0.03);
}

TEST(Trend, EarlyGainsDoNotHideAPlateau) {
  const std::vector<double> sweep = repeated({40, 30, 50, 20}, 4);
  const std::vector<double> even = repeated({5, -9, -5, 9}, 8);
  const RatedRuns rated = rated_by({{1, 0, sweep}, {10, 1, sweep}, {15, 10, even}, {20, 15, even}});
  const Trend trend = trend_of(rated, rated.runs.front()).value();
  EXPECT_GT(trend.elo.low(), 0);
  EXPECT_EQ(trend.gain.against, 10);
  EXPECT_STREQ(trend.words(), "no clear gain");

  // 32 even games give ±120 Elo, whatever the sweeps before them leave open.
  const Gain gain = neighbour_gains(rated, rated.runs.front()).at(20);
  EXPECT_EQ(gain.against, 15);
  EXPECT_NEAR(gain.elo.high(), 120, 5);
  EXPECT_GT(trend.elo.high() - trend.elo.elo, 500);
}

}  // namespace
}  // namespace keima
