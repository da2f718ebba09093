#include "train/rating/trend.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace keima {
namespace {

// Of the newest generation's number. The comparison goes back at least so far.
constexpr double kOldEnough = 0.6;

// For each generation, the earlier ones that it has played, and its margin against each.
using Opponents = std::map<int, std::map<int, std::optional<Margin>>>;

Opponents earlier_opponents(const RatedRuns& rated, const RatedRun& run) {
  std::map<std::string, int> numbers;
  for (const auto& [generation, name] : run.players) {
    if (rated.find(run, generation) != nullptr) numbers[name] = generation;
  }
  Opponents opponents;
  for (const PairScore& pair : rated.standings.pairs) {
    if (!numbers.contains(pair.a) || !numbers.contains(pair.b)) continue;
    const auto [earlier, later] = std::minmax(numbers[pair.a], numbers[pair.b]);
    std::optional<Margin> margin = pair.leads.margin();
    if (margin && numbers[pair.a] == earlier) margin = -*margin;
    opponents[later][earlier] = margin;
  }
  return opponents;
}

EloEstimate elo_gain(const RatedRuns& rated, const RatedRun& run, int generation, int against) {
  return rated.standings.difference(*rated.find(run, generation), *rated.find(run, against));
}

}  // namespace

// Wins decide where they can, since a network plays to win and not for points.
Trend::Direction Trend::direction() const {
  if (gain.elo.low() > 0) return Direction::improving;
  if (gain.elo.high() < 0) return Direction::worsening;
  if (gain.margin && gain.margin->low() > 0 && gain.elo.elo >= 0) return Direction::improving;
  if (gain.margin && gain.margin->high() < 0 && gain.elo.elo <= 0) return Direction::worsening;
  return Direction::unclear;
}

const char* Trend::words() const {
  return std::array{"improving", "no clear gain", "getting worse"}[static_cast<int>(direction())];
}

std::string Trend::sentence() const {
  constexpr std::array kVerdicts = {"It is learning", "It shows no clear gain",
                                    "It is getting worse"};
  const std::string points =
      gain.margin ? fmt::format(" and {:+.1f} points a game ({:.1f} to {:.1f})",
                                gain.margin->points, gain.margin->low(), gain.margin->high())
                  : "";
  return fmt::format("{}: generation {} is {:+} Elo ({} to {}){} against generation {}.",
                     kVerdicts[static_cast<int>(direction())], generation,
                     std::llround(gain.elo.elo), std::llround(gain.elo.low()),
                     std::llround(gain.elo.high()), points, gain.against);
}

std::map<int, Gain> neighbour_gains(const RatedRuns& rated, const RatedRun& run) {
  std::map<int, Gain> gains;
  for (const auto& [generation, opponents] : earlier_opponents(rated, run)) {
    const auto& [against, margin] = *opponents.rbegin();
    gains[generation] = {against, elo_gain(rated, run, generation, against), margin};
  }
  return gains;
}

std::optional<Trend> trend_of(const RatedRuns& rated, const RatedRun& run) {
  const Opponents all = earlier_opponents(rated, run);
  if (all.empty()) return std::nullopt;
  const int newest = all.rbegin()->first;
  // Margins are added along the fewest matches, each of which adds its noise.
  int against = newest;
  std::optional<Margin> sum = Margin{};
  while (against > kOldEnough * newest && all.contains(against)) {
    const auto& opponents = all.at(against);
    auto link = opponents.lower_bound(newest / 2);
    if (link == opponents.end()) --link;
    against = link->first;
    sum = sum && link->second ? std::optional(*sum + *link->second) : std::nullopt;
  }
  return Trend{newest,
               rated.find(run, newest)->estimate,
               {against, elo_gain(rated, run, newest, against), sum}};
}

}  // namespace keima
