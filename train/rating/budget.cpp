#include "train/rating/budget.h"

#include <algorithm>
#include <cmath>

namespace keima {
namespace {

// Of the share. The rest covers what cannot be cut short: loading, a batch, and the fit.
constexpr double kPlayingShare = 0.94;
// A young run changes fastest and is watched most, so it may spend this much of its future.
constexpr double kAdvanceSeconds = 120;
constexpr double kMostCarriedSeconds = 300;
// Rounds shrink until a job can afford so many.
constexpr double kLeastRounds = 24;
// Smaller rounds are too often sweeps by chance.
constexpr int kFewestGames = 12;
// The last round may take so much longer than the one before it.
constexpr double kSafety = 1.5;
constexpr double kMostOverrun = 3;
// Rated generations lie at least this factor apart, so even a long run has only hundreds.
constexpr double kLeastGrowth = 1.03;
// And about this if time allows. In a young run a wider gap is a sweep, which says little.
constexpr double kMostGrowth = 1.2;
// For the first round's price: a game's length, and a match's speed against self-play's.
constexpr double kMovesPerPoint = 1.5;
constexpr double kSpeedOfRounds = 0.8;
constexpr double kUnknownEvalsPerSecond = 10'000;

int even_games(double wanted, int fewest, int most) {
  return static_cast<int>(std::clamp<double>(wanted, fewest, most)) / 2 * 2;
}

// On the way from the last rated generation to the newest, in so many rounds.
int next_step(int last_rated, int newest, double rounds) {
  if (rounds < 2) return newest;
  if (last_rated == 0) return 1;
  const double growth =
      std::max(kMostGrowth, std::pow(1.0 * newest / last_rated, 1 / std::floor(rounds)));
  return static_cast<int>(std::min<double>(newest, std::ceil(growth * last_rated)));
}

}  // namespace

RatingBudget::RatingBudget(const RatingOptions& options, int board_size, double unrated_seconds)
    : share_(kPlayingShare * options.share),
      carried_seconds_(std::clamp(unrated_seconds, 0.0, kMostCarriedSeconds)),
      most_games_(2 * options.games),
      fewest_games_(std::min(kFewestGames, options.games / 2 * 2)),
      evaluations_a_game_(kMovesPerPoint * board_size * board_size *
                          options.visits_on(board_size)) {}

double RatingBudget::total(const Moment& now) const {
  return share_ * (carried_seconds_ + now.seconds + now.seconds_left);
}

double RatingBudget::game_seconds(const Moment& now) const {
  const double speed = now.evals_per_second > 0 ? now.evals_per_second : kUnknownEvalsPerSecond;
  return game_seconds_.value_or(evaluations_a_game_ / (kSpeedOfRounds * speed));
}

int RatingBudget::usual_games(const Moment& now) const {
  return even_games(total(now) / kLeastRounds / game_seconds(now), fewest_games_, most_games_);
}

double RatingBudget::reserve(const Moment& now) const {
  const double unspent = total(now) - spent_;
  if (unspent < fewest_games_ * game_seconds(now)) return 0;
  return std::min(unspent, kSafety * usual_games(now) * game_seconds(now));
}

std::optional<RatingBudget::Round> RatingBudget::next_round(const Moment& now,
                                                            int last_rated) const {
  if (now.generation <= last_rated) return std::nullopt;
  const double unspent = total(now) - spent_;
  const int games = usual_games(now);
  const double price = games * game_seconds(now);
  const double spare = unspent - reserve(now);

  if (now.seconds_left <= 0) {
    const int step = next_step(last_rated, now.generation, spare / price + 1);
    if (step < now.generation) return Round{step, games, spare};
    if (unspent < fewest_games_ * game_seconds(now)) return std::nullopt;
    return Round{now.generation,
                 even_games(unspent / kSafety / game_seconds(now), fewest_games_, most_games_),
                 unspent};
  }

  const double earned = share_ * (carried_seconds_ + now.seconds) - spent_;
  const double credit = std::min(spare, earned + share_ * kAdvanceSeconds);
  const double least_growth = earned < price ? kMostGrowth : kLeastGrowth;
  if (credit < price || now.generation < least_growth * last_rated) return std::nullopt;
  return Round{next_step(last_rated, now.generation, credit / price), games,
               std::min(spare, kMostOverrun * credit)};
}

void RatingBudget::pay(int64_t games, double seconds, bool was_finished) {
  spent_ += seconds;
  game_seconds_ = (was_finished ? 1 : 2) * seconds / static_cast<double>(games);
}

}  // namespace keima
