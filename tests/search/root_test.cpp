#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "search/driver.h"
#include "tests/support/evaluators.h"

namespace keima {
namespace {

constexpr int kArms = 4;
constexpr std::array<double, kArms> kPriors = {0.4, 0.3, 0.2, 0.1};

// Four opening moves with set priors, each of which fixes the value of the whole game.
class Bandit final : public FakeEvaluator {
 public:
  explicit Bandit(std::array<float, kArms> winrates) : winrates_(winrates) {}

  SearchResult search(int visits, RootOptions root, uint64_t seed,
                      const SearchOptions& options = {}) {
    Search search(Position({9, 9}, {}, 7), options);
    search.start(
        {visits, root, {Move::at(0, 0), Move::at(1, 0), Move::at(2, 0), Move::at(3, 0)}, seed});
    run_search(search, *this, {});
    return search.result();
  }

  std::array<double, kArms> shares_played(int visits, RootOptions root) {
    constexpr int kSearches = 3000;
    std::array<double, kArms> shares{};
    for (int seed = 0; seed < kSearches; ++seed)
      shares[search(visits, root, seed).move.x()] += 1.0 / kSearches;
    return shares;
  }

 private:
  void fill(const Position& position, Evaluation& result) const override {
    result.policy.back() = -30;
    if (const std::optional<Move> first =
            position.recent_move(std::max(position.move_count() - 1, 0))) {
      const Value black{winrates_[first->x()], 0, 0};
      result.value = position.to_move() == Color::black ? black : black.for_opponent();
      return;
    }
    for (int arm = 0; arm < kArms; ++arm)
      result.policy[arm] = static_cast<float>(std::log(kPriors[arm]));
  }

  std::array<float, kArms> winrates_;
};

TEST(GumbelRoot, SamplesThePriorWhenAllMovesAreEqual) {
  const auto shares =
      Bandit({0.5F, 0.5F, 0.5F, 0.5F}).shares_played(9, {.method = RootMethod::gumbel});
  for (int arm = 0; arm < kArms; ++arm) EXPECT_NEAR(shares[arm], kPriors[arm], 0.03);
}

TEST(GumbelRoot, WithoutNoiseItPlaysTheBestOfItsLastCandidates) {
  Bandit bandit({0.5F, 0.5F, 0.5F, 0.5F});
  const auto shares = bandit.shares_played(9, {.method = RootMethod::gumbel, .choice_noise = 0});
  // The likeliest arm is played whenever it survives the halving, as one of two draws.
  const auto best = std::ranges::max_element(kPriors) - kPriors.begin();
  double survives = kPriors[best];
  for (int arm = 0; arm < kArms; ++arm) {
    if (arm != best) survives += kPriors[arm] * kPriors[best] / (1 - kPriors[arm]);
  }
  EXPECT_NEAR(shares[best], survives, 0.03);
}

TEST(GumbelRoot, HalvesItsCandidatesRoundByRound) {
  const SearchResult result =
      Bandit({0.0F, 0.2F, 1.0F, 0.7F}).search(17, {.method = RootMethod::gumbel}, 1);
  std::vector<int> visits;
  visits.reserve(kArms);
  for (const auto& candidate : result.candidates) visits.push_back(candidate.visits);
  EXPECT_EQ(visits, std::vector({2, 2, 6, 6}));
  EXPECT_EQ(result.move.x(), 2);
}

TEST(GumbelRoot, TargetIsThePapersCompletedQPolicy) {
  const std::array<float, kArms> winrates = {0.55F, 0.6F, 0.65F, 0.7F};
  const SearchResult result = Bandit(winrates).search(
      7, {.method = RootMethod::gumbel, .candidates = 2, .value_scale = 0.25}, 1);
  double prior = 0;
  double weighted = 0;
  for (int arm = 0; arm < kArms; ++arm) {
    if (result.candidates[arm].visits == 0) continue;
    EXPECT_EQ(result.candidates[arm].visits, 3);
    prior += kPriors[arm];
    weighted += kPriors[arm] * (2 * winrates[arm] - 1);
  }
  const double mixed = (0 + 6 * weighted / prior) / (1 + 6);
  std::array<double, kArms> expected{};
  double total = 0;
  for (int arm = 0; arm < kArms; ++arm) {
    const double q = result.candidates[arm].visits > 0 ? 2 * winrates[arm] - 1 : mixed;
    total += expected[arm] = kPriors[arm] * std::exp((50 + 3) * 0.25 * q);
  }
  for (int arm = 0; arm < kArms; ++arm) {
    EXPECT_NEAR(result.candidates[arm].target, expected[arm] / total, 1e-4);
  }
}

TEST(PuctRoot, VisitsAndTemperatureFollowThePriorWhenAllMovesAreEqual) {
  Bandit bandit({0.5F, 0.5F, 0.5F, 0.5F});
  const SearchResult result = bandit.search(1001, {}, 1);
  const auto shares = bandit.shares_played(1, {.temperature = 0.5});
  for (int arm = 0; arm < kArms; ++arm) {
    EXPECT_NEAR(result.candidates[arm].target, kPriors[arm], 0.01);
    EXPECT_FLOAT_EQ(result.candidates[arm].target, result.candidates[arm].visits / 1000.0F);
    EXPECT_NEAR(shares[arm], kPriors[arm] * kPriors[arm] / 0.3, 0.03);
  }
  EXPECT_EQ(result.move.x(), 0);
}

TEST(PuctRoot, PureNoiseMakesEveryMoveAsLikely) {
  const auto shares = Bandit({0.5F, 0.5F, 0.5F, 0.5F}).shares_played(1, {.noise_weight = 1});
  for (const double share : shares) EXPECT_NEAR(share, 0.25, 0.03);
}

TEST(PuctRoot, ForcedPlayoutsAreMadeAndThenLeftOutOfTheTarget) {
  constexpr int kVisits = 401;
  Bandit bandit({0.9F, 0.1F, 0.1F, 0.9F});
  const SearchResult plain = bandit.search(kVisits, {}, 1);
  const SearchResult forced = bandit.search(kVisits, {.forced_playouts = 2}, 1);
  for (const int arm : {1, 2}) {
    EXPECT_EQ(forced.candidates[arm].visits,
              std::ceil(std::sqrt(2 * kPriors[arm] * (kVisits - 1))));
    EXPECT_GT(forced.candidates[arm].visits, 2 * plain.candidates[arm].visits);
  }
  for (int arm = 0; arm < kArms; ++arm)
    EXPECT_NEAR(forced.candidates[arm].target, plain.candidates[arm].target, 0.008) << arm;
}

TEST(PuctRoot, PlaysABetterMoveBeforeItsVisitsCatchUp) {
  Bandit bandit({0.5F, 0.45F, 0.6F, 0.45F});
  const SearchResult result = bandit.search(7, {}, 1);
  ASSERT_GT(result.candidates[0].visits, result.candidates[2].visits);
  EXPECT_EQ(result.move.x(), 2);
  EXPECT_EQ(bandit.search(7, {}, 1, {.visit_worth = kNoLimit}).move.x(), 0);
}

}  // namespace
}  // namespace keima
