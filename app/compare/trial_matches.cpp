#include "app/compare/trial_matches.h"

#include <algorithm>

#include "api/networks.h"
#include "api/settings.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/os/system.h"
#include "match/tournament.h"
#include "net/format/network_file.h"

namespace keima {
namespace {

constexpr std::string_view kSeedMark = "/seed-";

std::string run_name(const TrialSetup& trial, int64_t seed) {
  return fmt::format("{}{}{}", trial.name, kSeedMark, seed);
}

// The first is of another family, and the second is as strong as the runs are.
std::vector<Entrant> usual_opponents(const ComparisonFolder& folder, const TrialSetup& first,
                                     int64_t seed) {
  return {{std::string(kDefaultNetwork), std::string(kDefaultNetwork), {{"play.visits", "1"}}},
          {fmt::format("{}-{}-copy", first.name, seed), folder.run(first, seed).latest().string()}};
}

// The folder may hold more games than were asked for this time.
PairScore score_of(const MatchFolder& folder, const Pairing& pairing) {
  std::vector<GameResult> results;
  const std::vector<std::string> names = {pairing.a->name, pairing.b->name};
  results.reserve(pairing.games);
  for (int game = 0; game < pairing.games; ++game)
    results.push_back(folder.find(names[game % 2], names[1 - game % 2], game / 2 + 1).value());
  if (std::ranges::any_of(results, &GameResult::forfeited)) {
    throw Error("games of {} against {} were forfeited. Mend the cause, and delete them from {}",
                names[0], names[1], folder.root().string());
  }
  return make_standings(results, names, {}).pairs.front();
}

}  // namespace

TrialMatches::TrialMatches(const ComparisonFolder& folder, Conditions conditions,
                           GivenSettings settings, std::vector<Entrant> opponents, int64_t games)
    : folder_(folder),
      conditions_(std::move(conditions)),
      settings_(std::move(settings)),
      opponents_(std::move(opponents)),
      games_(games) {
  if (games_ < 4 || games_ % 2 != 0)
    throw UsageError("--games must be even and at least 4, so that the colours count alike");
  for (const Entrant& opponent : opponents_) {
    if (opponent.name.find(kSeedMark) != std::string::npos)
      throw UsageError("the name '{}' is kept for a run", opponent.name);
  }
  const MatchFolder checked(folder_.games(), conditions_);
  make_players(opponents_, settings_, conditions_);
}

std::optional<Comparison> TrialMatches::play(const std::vector<TrialSetup>& trials,
                                             const std::vector<int64_t>& seeds) const {
  const std::vector<CompetitorHandle> opponents = make_players(
      opponents_.empty() ? usual_opponents(folder_, trials.front(), seeds.front()) : opponents_,
      settings_, conditions_);
  MatchFolder games(folder_.games(), conditions_);
  games.enrol(opponents);
  int64_t missing = 0;
  for (const TrialSetup& trial : trials) {
    for (const int64_t seed : seeds) {
      for (const CompetitorHandle& opponent : opponents)
        missing += games.missing_games(run_name(trial, seed), opponent->name, games_);
    }
  }

  const int threads = Settings(settings_).engine.resolved().threads;
  ProgressLine progress;
  const Stopwatch clock;
  int64_t played = 0;
  Comparison comparison;
  comparison.trials = trials;
  for (const TrialSetup& trial : trials) {
    comparison.runs.emplace_back();
    comparison.scores.emplace_back();
    for (const int64_t seed : seeds) {
      const RunFolder run = folder_.run(trial, seed);
      const CompetitorHandle player =
          make_players({{run_name(trial, seed), run.latest().string()}}, settings_, conditions_)[0];
      games.enrol({player});
      std::vector<Pairing> pairings;
      pairings.reserve(opponents.size());
      for (const CompetitorHandle& opponent : opponents)
        pairings.push_back({player, opponent, games_});
      Tournament tournament(conditions_, pairings, games, threads);
      const bool is_complete = tournament.run([&] {
        progress.update([&] {
          return games_progress(played + tournament.games_played(), missing, clock.seconds());
        });
        return stop_requested();
      });
      if (!is_complete) return std::nullopt;
      played += tournament.games_played();
      comparison.runs.back().push_back({seed, run.root(), read_totals(load_network(run.latest()))});
      RunScores& scores = comparison.scores.back().emplace_back();
      for (const Pairing& pairing : pairings) scores.push_back(score_of(games, pairing));
    }
  }
  comparison.ratings = rate_trials(comparison.scores);
  return comparison;
}

}  // namespace keima
