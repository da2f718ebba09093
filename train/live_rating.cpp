#include "train/live_rating.h"

#include <spdlog/spdlog.h>

#include <array>
#include <ranges>

#include "base/error.h"
#include "base/stopwatch.h"
#include "train/generations.h"

namespace keima {
namespace {

constexpr std::array<size_t, 3> kDistances = {1, 2, 4};
// Of the share. The rest covers the work that cannot be paused: loading, a batch, and the fit.
constexpr double kPlayingShare = 0.92;
// Rated generations lie at least this factor apart, so even a long run has only hundreds.
constexpr double kLeastGrowth = 1.03;

}  // namespace

LiveRating::LiveRating(const RunFolder& run, const RunSettings& settings)
    : options_(settings.rating),
      engine_(settings.engine),
      ratings_{{{run, run.root().filename().string()}}, {}, settings.game, options_.visits} {
  guarded([&] {
    games_.emplace(std::vector{run},
                   Conditions{settings.game, {.batch_size = settings.selfplay.batch_size}},
                   options_.visits);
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

void LiveRating::advance(int generation, double leg_seconds, bool is_last,
                         const std::function<bool()>& should_stop) {
  const Stopwatch clock;
  const auto spent = [&] { return spent_ + clock.seconds(); };
  const auto seconds_left = [&] { return kPlayingShare * options_.share * leg_seconds - spent(); };
  guarded([&] {
    while (games_ && seconds_left() > 0 && !should_stop()) {
      if (!round_) {
        // A round starts when it can end, with time left over for the leg's last generation.
        if (!is_due(generation, is_last) || seconds_left() < (is_last ? 1 : 2.3) * round_seconds_)
          return;
        spent_before_round_ = spent();
        start_round(generation);
      }
      if (!round_ || !round_->run([&] { return should_stop() || seconds_left() <= 0; })) return;
      round_.reset();
      ratings_ = games_->rate();
      round_seconds_ = spent() - spent_before_round_;
    }
  });
  spent_ = spent();
}

bool LiveRating::is_due(int generation, bool is_last) const {
  const std::map<int, std::string>& rated = ratings_.runs.front().players;
  const int last_rated = rated.empty() ? 0 : rated.rbegin()->first;
  return generation > last_rated && (is_last || generation >= kLeastGrowth * last_rated);
}

void LiveRating::start_round(int generation) {
  const RunFolder& run = games_->run(0);
  std::vector<int> earlier;
  for (const int number : std::views::keys(ratings_.runs.front().players)) {
    if (std::filesystem::exists(run.network(number))) earlier.push_back(number);
  }
  if (earlier.empty()) earlier.push_back(run.generations().front());
  if (earlier.back() >= generation) return;

  const auto player = [&](int number) {
    return generation_player(number, run.network(number), engine_, options_.visits);
  };
  const PlayerHandle newest = player(generation);
  std::vector<Pairing> pairings;
  for (const size_t distance : kDistances) {
    if (distance <= earlier.size())
      pairings.push_back({newest, player(earlier[earlier.size() - distance]), options_.games});
  }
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
