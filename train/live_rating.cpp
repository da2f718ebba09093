#include "train/live_rating.h"

#include <spdlog/spdlog.h>

#include <cmath>
#include <ranges>

#include "base/error.h"
#include "base/stopwatch.h"
#include "train/generations.h"

namespace keima {
namespace {

// Longer links keep errors from adding up, but past this gap a match is a sweep, which says little
// and biases the rating low.
constexpr double kLongestLinkElo = 250;
// Of the share. The rest covers the work that cannot be paused: loading, a batch, and the fit.
constexpr double kPlayingShare = 0.92;
// Rated generations lie at least this factor apart, so even a long run has only hundreds.
constexpr double kLeastGrowth = 1.03;
// And at most this, since a young run improves fast.
constexpr double kMostGrowth = 1.5;

}  // namespace

LiveRating::LiveRating(const RunFolder& run, const RunSettings& settings)
    : run_(run),
      conditions_{settings.game, {.batch_size = settings.selfplay.batch_size}},
      options_(settings.rating),
      engine_(settings.engine),
      ratings_{{{run, run.root().filename().string()}}, {}, settings.game, options_.visits} {
  reload();
}

void LiveRating::reload() {
  round_.reset();
  guarded([&] {
    games_.emplace(std::vector{run_}, conditions_, options_.visits);
    ratings_ = games_->rate();
  });
}

void LiveRating::guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    spdlog::warn("training goes on unrated: {}", error.what());
    round_.reset();
    games_.reset();
  }
}

void LiveRating::advance(const Moment& now, const std::function<bool()>& should_stop) {
  const Stopwatch clock;
  const double share = kPlayingShare * options_.share;
  const auto spent = [&] { return spent_ + clock.seconds(); };
  const auto seconds_earned = [&] { return share * now.seconds - spent(); };
  guarded([&] {
    while (games_ && seconds_earned() > 0 && !should_stop()) {
      if (!round_) {
        // A round starts if the leg has time for it, and then still for its last generation.
        const double needed = (now.seconds_left > 0 ? 2.5 : 1) * expected_round_seconds(now);
        const std::optional<int> generation = next_generation(now);
        if (!generation || seconds_earned() + share * now.seconds_left < needed) return;
        spent_before_round_ = spent();
        start_round(*generation);
      }
      if (!round_ || !round_->run([&] { return should_stop() || seconds_earned() <= 0; })) return;
      round_.reset();
      ratings_ = games_->rate();
      round_seconds_ =
          std::lerp(round_seconds_, spent() - spent_before_round_, round_seconds_ > 0 ? 0.5 : 1);
    }
  });
  spent_ = spent();
}

double LiveRating::expected_round_seconds(const Moment& now) const {
  if (round_seconds_ > 0 || now.evals_per_second == 0) return round_seconds_;
  const double moves = conditions_.game.size * conditions_.game.size;
  return moves * options_.games * options_.visits / now.evals_per_second;
}

std::optional<int> LiveRating::next_generation(const Moment& now) const {
  const std::map<int, std::string>& rated = ratings_.runs.front().players;
  const int last = rated.empty() ? 0 : rated.rbegin()->first;
  if (now.generation <= last) return std::nullopt;
  if (now.seconds_left <= 0) return now.generation;
  if (now.generation < kLeastGrowth * last) return std::nullopt;
  const int furthest = std::max(last + 1, static_cast<int>(std::ceil(kMostGrowth * last)));
  return furthest < now.generation && std::filesystem::exists(run_.network(furthest))
             ? furthest
             : now.generation;
}

void LiveRating::start_round(int generation) {
  const RatedRun& rated = ratings_.runs.front();
  std::vector<std::pair<int, double>> earlier;
  for (const int number : std::views::keys(rated.players)) {
    const Rating* rating = ratings_.find(rated, number);
    if (rating != nullptr && std::filesystem::exists(run_.network(number)))
      earlier.emplace_back(number, rating->estimate.elo);
  }
  if (earlier.empty()) earlier.emplace_back(run_.generations().front(), 0);
  const auto [last, last_elo] = earlier.back();
  if (last >= generation) return;
  const int oldest_near =
      std::ranges::find_if(earlier, [least = last_elo - kLongestLinkElo](const auto& each) {
        return each.second >= least;
      })->first;

  const auto player = [&](int number) {
    return generation_player(number, run_.network(number), engine_, options_.visits);
  };
  std::vector<Pairing> pairings = {{player(generation), player(last), options_.games}};
  if (oldest_near != last)
    pairings.push_back({pairings.front().a, player(oldest_near), options_.games});
  games_->within(0).enrol({});
  round_.emplace(games_->conditions(), pairings, games_->within(0), engine_.threads);
}

std::optional<GenerationRating> LiveRating::newest() const {
  const RatedRun& run = ratings_.runs.front();
  for (const int generation : run.players | std::views::keys | std::views::reverse) {
    if (const Rating* rating = ratings_.find(run, generation))
      return GenerationRating{generation, rating->estimate};
  }
  return std::nullopt;
}

}  // namespace keima
