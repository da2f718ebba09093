#include "train/rating/live_rating.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "base/error.h"
#include "base/stopwatch.h"
#include "match/tournament.h"
#include "train/rating/generations.h"
#include "train/run/metrics.h"

namespace keima {
namespace {

// Longer links keep errors from adding up, but past this gap a match is a sweep, which says little.
constexpr double kLongestLinkElo = 250;
constexpr int kFewestGamesForTwoOpponents = 16;

}  // namespace

LiveRating::LiveRating(const RunFolder& run, const RunSettings& settings)
    : run_(run),
      conditions_{settings.game, {.batch_size = settings.selfplay.full_batch_size()}},
      games_a_pair_(settings.rating.games),
      engine_(settings.engine),
      budget_(settings.rating, settings.game.shape.longer_side()),
      ratings_{{{run, run.root().filename().string()}},
               {},
               settings.game,
               settings.rating.visits_on(settings.game.shape.longer_side())} {
  reload();
  if (!games_) return;
  const std::map<int, RunTotals> totals = totals_by_generation(run.metrics());
  // Under --from, the first generation's seconds include the parent's.
  const auto rated = totals.lower_bound(std::max(last_rated(), 1));
  if (rated == totals.end()) return;
  budget_ = {settings.rating, settings.game.shape.longer_side(),
             totals.rbegin()->second.seconds - rated->second.seconds};
}

void LiveRating::reload() {
  guarded([&] {
    games_.emplace(std::vector{run_}, conditions_, ratings_.visits);
    ratings_ = games_->rate();
  });
}

void LiveRating::guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    spdlog::warn("training goes on unrated: {}", error.what());
    games_.reset();
  }
}

void LiveRating::advance(const Moment& now, const std::function<bool()>& should_stop) {
  guarded([&] {
    // A round that rates nothing is not tried again at once.
    for (int before = -1; games_ && last_rated() > before && !should_stop();) {
      before = last_rated();
      if (const std::optional<RatingBudget::Round> round = budget_.next_round(now, before))
        play(*round, now.generation, should_stop);
    }
  });
  reserved_ = games_ ? budget_.reserve(now) : 0;
}

int LiveRating::last_rated() const {
  const std::map<int, std::string>& rated = ratings_.runs.front().players;
  return rated.empty() ? 0 : rated.rbegin()->first;
}

bool LiveRating::can_play(int generation) {
  if (!unplayable_.contains(generation) && is_playable(run_.network(generation))) return true;
  unplayable_.insert(generation);
  return false;
}

// The last generation that was rated, and then the oldest that is near it in strength, or else
// the one before it.
std::vector<int> LiveRating::opponents_for(int generation) {
  const RatedRun& run = ratings_.runs.front();
  std::vector<int> earlier;
  for (const int number : std::views::keys(run.players)) {
    if (ratings_.find(run, number) != nullptr) earlier.push_back(number);
  }
  while (!earlier.empty() && !can_play(earlier.back())) earlier.pop_back();
  if (earlier.empty()) {
    for (const int number : run_.generations()) {
      if (number < generation && can_play(number)) return {number};
    }
    return {};
  }
  const auto elo = [&](int number) { return ratings_.find(run, number)->estimate.elo; };
  const int last = earlier.back();
  earlier.pop_back();
  const auto second = std::ranges::find_if(earlier, [&](int number) {
    return (elo(number) >= elo(last) - kLongestLinkElo || number == earlier.back()) &&
           can_play(number);
  });
  return second == earlier.end() ? std::vector{last} : std::vector{last, *second};
}

std::vector<Pairing> LiveRating::pairings_for(int generation, int games) {
  std::vector<int> opponents = opponents_for(generation);
  if (opponents.empty()) return {};
  if (games < std::min(kFewestGamesForTwoOpponents, 2 * games_a_pair_)) opponents.resize(1);
  const int64_t each = std::min<int64_t>(games_a_pair_, games / 2 / std::ssize(opponents) * 2);
  const auto player = [&](int number) {
    return generation_player(number, run_.network(number), engine_, ratings_.visits);
  };
  const CompetitorHandle own = player(generation);
  std::vector<Pairing> pairings;
  pairings.reserve(opponents.size());
  for (const int opponent : opponents) pairings.push_back({own, player(opponent), each});
  return pairings;
}

void LiveRating::play(const RatingBudget::Round& round, int newest,
                      const std::function<bool()>& should_stop) {
  const Stopwatch clock;
  int generation = round.generation;
  while (generation < newest && !can_play(generation)) ++generation;
  games_->within(0).enrol({});
  Tournament tournament(conditions_, pairings_for(generation, round.games), games_->within(0),
                        engine_.threads);
  const bool was_finished =
      tournament.run([&] { return should_stop() || clock.seconds() > round.most_seconds; });
  ratings_ = games_->rate();
  budget_.pay(std::max<int64_t>(tournament.games_to_play(), 1), clock.seconds(), was_finished);
  spdlog::debug("generation {} played {} of {} rating games in {:.2f} seconds", generation,
                tournament.games_played(), tournament.games_to_play(), clock.seconds());
}

}  // namespace keima
