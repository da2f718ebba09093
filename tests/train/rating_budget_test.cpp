#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "train/rating/budget.h"

namespace keima {
namespace {

struct Job {
  double seconds = 600;
  int board_size = 9;
  double generation_seconds = 3;
  double unrated_seconds = 0;
  double evals_per_second = 50'000;
  // Of one game, in the round of that number.
  std::function<double(size_t round)> game_seconds = [](size_t) { return 0.02; };
};

struct Outcome {
  std::vector<int> rated;
  double first_rating_at = 0;
  double spent = 0;
  int last_generation = 0;
};

// The training loop's use of a budget, on a clock of its own.
Outcome simulate(const Job& job) {
  RatingBudget budget({}, job.board_size, job.unrated_seconds);
  RatingBudget::Moment now{.seconds_left = job.seconds, .evals_per_second = job.evals_per_second};
  Outcome outcome;
  size_t rounds = 0;
  const auto rate = [&] {
    while (const auto round =
               budget.next_round(now, outcome.rated.empty() ? 0 : outcome.rated.back())) {
      const double needed = round->games * job.game_seconds(rounds++);
      const bool is_finished = needed <= round->most_seconds;
      budget.pay(round->games, std::min(needed, round->most_seconds), is_finished);
      if (!is_finished) return;
      if (outcome.rated.empty()) outcome.first_rating_at = now.seconds;
      outcome.rated.push_back(round->generation);
    }
  };
  while (now.seconds_left > 0) {
    ++now.generation;
    now.seconds += job.generation_seconds;
    now.seconds_left = std::max(0.0, job.seconds - now.seconds);
    rate();
  }
  outcome.spent = budget.seconds_spent();
  outcome.last_generation = now.generation;
  return outcome;
}

void expect_well_rated(const Job& job, size_t generations) {
  const Outcome outcome = simulate(job);
  ASSERT_GE(outcome.rated.size(), generations);
  EXPECT_LE(outcome.first_rating_at, 45);
  EXPECT_EQ(outcome.rated.back(), outcome.last_generation);
  EXPECT_LE(outcome.spent, 0.05 * job.seconds);
}

TEST(RatingBudget, RatesEarlyOftenAndLast) { expect_well_rated({}, 30); }

TEST(RatingBudget, OneSlowRoundDoesNotPriceTheRest) {
  for (const size_t slow : {0, 1, 10}) {
    SCOPED_TRACE(slow);
    expect_well_rated({.game_seconds = [=](size_t round) { return round == slow ? 0.25 : 0.02; }},
                      15);
  }
}

TEST(RatingBudget, RoundsShrinkWhereGamesAreDear) {
  expect_well_rated({.board_size = 19,
                     .generation_seconds = 10,
                     .evals_per_second = 5000,
                     .game_seconds = [](size_t) { return 0.1; }},
                    15);
}

TEST(RatingBudget, AJobOfSecondsRatesItsLastGeneration) { expect_well_rated({.seconds = 15}, 1); }

TEST(RatingBudget, JobsThatAreTooShortForARoundSaveUpForOne) {
  EXPECT_EQ(simulate({.seconds = 3}).spent, 0);
  const Outcome fifth = simulate({.seconds = 3, .unrated_seconds = 12});
  EXPECT_EQ(fifth.rated, std::vector{1});
  EXPECT_LE(fifth.spent, 0.05 * 15);
}

TEST(RatingBudget, GapsAreNarrowWhileARunIsYoung) {
  const Outcome outcome = simulate({.generation_seconds = 1});
  EXPECT_EQ(outcome.rated.front(), 1);
  for (size_t i = 1; i < outcome.rated.size(); ++i)
    EXPECT_LE(outcome.rated[i], 2 * outcome.rated[i - 1]);
}

TEST(RatingBudget, WhereGamesAreCheapNoGapIsOverAFifth) {
  const Outcome outcome =
      simulate({.generation_seconds = 1.5, .game_seconds = [](size_t) { return 0.01; }});
  ASSERT_GT(outcome.rated.size(), 20);
  for (size_t i = 1; i < outcome.rated.size(); ++i)
    EXPECT_LE(outcome.rated[i], 1 + 1.2 * outcome.rated[i - 1]);
}

}  // namespace
}  // namespace keima
