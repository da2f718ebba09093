#include "train/rating/plan.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "match/tournament.h"
#include "train/rating/generations.h"
#include "train/run/metrics.h"

namespace keima {
namespace {

constexpr int kLadderLength = 50;
// The generations that meet reference players and other runs.
constexpr int kLandmarks = 8;
// Near ones give close games, and far ones keep errors from adding up along the ladder.
constexpr std::array<size_t, 3> kDistances = {1, 2, 8};
constexpr int kMeetingsAtOnce = 12;

}  // namespace

RatingPlan::RatingPlan(RatingGames& games, EngineOptions engine, int games_per_pair, int every,
                       const std::vector<CompetitorHandle>& references)
    : games_(games), engine_(std::move(engine)), games_per_pair_(games_per_pair) {
  std::vector<Entrant> guests;
  guests.reserve(references.size());
  for (const CompetitorHandle& player : references)
    guests.push_back({.name = player->name, .reference = player});

  std::vector<std::vector<Entrant>> ladders;
  std::vector<std::vector<Entrant>> landmarks;
  for (size_t run = 0; run < games.run_count(); ++run) {
    const std::vector<int> all = games.run(run).generations();
    std::vector<int> chosen = every > 0 ? every_nth(all, every) : evenly_spaced(all, kLadderLength);
    std::erase_if(chosen, [&](int number) { return !is_playable(games.run(run).network(number)); });
    generations_.insert(chosen.begin(), chosen.end());
    const std::vector<Entrant>& ladder = ladders.emplace_back(entrants(games.run(run), chosen));
    for (size_t step = 0; step < ladder.size(); ++step) {
      for (const size_t distance : kDistances) {
        if (step >= distance) plan(games.within(run), ladder[step], ladder[step - distance]);
      }
    }
    for (const Entrant& landmark :
         landmarks.emplace_back(entrants(games.run(run), evenly_spaced(chosen, kLandmarks)))) {
      for (const Entrant& guest : guests) plan(games.within(run), landmark, guest);
    }
  }
  for (size_t i = 0; i < guests.size(); ++i) {
    for (size_t j = 0; j < i; ++j) plan(games.within(0), guests[j], guests[i]);
  }
  for (size_t run = 0; run < ladders.size(); ++run) {
    for (size_t other = 0; other < ladders.size(); ++other) {
      if (run != other) plan_across(run, landmarks[run], other, ladders[other]);
    }
  }
  std::ranges::stable_sort(meetings_, {},
                           [](const Meeting& meeting) { return meeting.folder->root(); });
}

std::vector<RatingPlan::Entrant> RatingPlan::entrants(const RunFolder& run,
                                                      const std::vector<int>& generations) {
  std::map<int, RunTotals> totals = totals_by_generation(run.metrics());
  std::vector<Entrant> list;
  list.reserve(generations.size());
  for (const int number : generations) {
    list.push_back({player_name(number, run.network(number)), number, run.network(number),
                    totals[number].seconds});
  }
  return list;
}

// Each landmark meets the other run's generation that had been trained for about as long.
void RatingPlan::plan_across(size_t run, const std::vector<Entrant>& landmarks, size_t other_run,
                             const std::vector<Entrant>& other_ladder) {
  if (other_ladder.empty()) return;
  for (const Entrant& ours : landmarks) {
    const Entrant& theirs = *std::ranges::min_element(other_ladder, {}, [&](const Entrant& other) {
      return std::abs(other.seconds - ours.seconds);
    });
    // The games lie in one place, whichever run is named first.
    ours.name < theirs.name ? plan(games_.across(run), ours, theirs)
                            : plan(games_.across(other_run), theirs, ours);
  }
}

void RatingPlan::plan(MatchFolder& folder, const Entrant& a, const Entrant& b) {
  const auto is_same = [&](const Meeting& other) {
    return other.folder == &folder && other.a.name == a.name && other.b.name == b.name;
  };
  const int64_t missing = folder.missing_games(a.name, b.name, games_per_pair_);
  if (missing == 0 || a.name == b.name || std::ranges::any_of(meetings_, is_same)) return;
  meetings_.push_back({&folder, a, b});
  games_to_play_ += missing;
}

std::vector<Pairing> RatingPlan::load(std::span<const Meeting> meetings) const {
  std::map<std::string, CompetitorHandle> loaded;
  const auto player = [&](const Entrant& entrant) {
    CompetitorHandle& handle = loaded.emplace(entrant.name, entrant.reference).first->second;
    if (!handle)
      handle = generation_player(entrant.generation, entrant.network, engine_, games_.visits());
    return handle;
  };
  std::vector<Pairing> pairings;
  for (const Meeting& meeting : meetings)
    pairings.push_back({player(meeting.a), player(meeting.b), games_per_pair_});
  return pairings;
}

bool RatingPlan::play(const std::function<bool(int64_t)>& should_stop) {
  int64_t played = 0;
  for (std::span<const Meeting> rest = meetings_; !rest.empty();) {
    MatchFolder& folder = *rest.front().folder;
    size_t count = 1;
    while (count < std::min<size_t>(rest.size(), kMeetingsAtOnce) && rest[count].folder == &folder)
      ++count;
    folder.enrol({});
    Tournament tournament(games_.conditions(), load(rest.first(count)), folder, engine_.threads);
    if (!tournament.run([&] { return should_stop(played + tournament.games_played()); }))
      return false;
    played += tournament.games_played();
    rest = rest.subspan(count);
  }
  return true;
}

}  // namespace keima
