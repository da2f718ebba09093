#include "match/rating/standings.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

using Indices = std::pair<int, int>;

// The results, summed in each way that the standings need.
struct Sums {
  Sums(std::span<const GameResult> results, const std::vector<std::string>& names) {
    for (const std::string& name : names) index_of(name);
    for (const GameResult& result : results) add(result);
  }

  int index_of(const std::string& name) {
    const auto [entry, is_new] = indices.emplace(name, players.size());
    if (is_new) players.emplace_back().name = name;
    return entry->second;
  }

  void add(const GameResult& result) {
    const int black = index_of(result.black);
    const int white = index_of(result.white);
    Tally& tally = tallies.try_emplace({black, white}, Tally{black, white}).first->second;
    const double points = result.black_points;
    ++(points == 1 ? tally.black_wins : points == 0 ? tally.white_wins : tally.draws);

    for (const auto& [index, own] : {std::pair(black, points), std::pair(white, 1 - points)}) {
      ++players[index].games;
      players[index].points += own;
      players[index].forfeits += result.forfeited && own == 0;
    }
    const Indices both = std::minmax(black, white);
    PairScore& pair = pairs[both];
    const double for_a = black < white ? points : 1 - points;
    ++(for_a == 1 ? pair.wins : for_a == 0 ? pair.losses : pair.draws);
    if (result.lead) pair.leads.add(black < white, black < white ? *result.lead : -*result.lead);
    pair.distinct += !result.moves || seen_games.emplace(both, *result.moves).second;
  }

  std::map<std::string, int> indices;
  std::vector<Rating> players;
  std::map<Indices, Tally> tallies;
  std::map<Indices, PairScore> pairs;
  std::set<std::pair<Indices, uint64_t>> seen_games;
};

// One for each group, with the named anchor first.
std::vector<int> choose_anchors(const Sums& sums, const EloFit& fit, const std::string& name) {
  std::vector<int> candidates(sums.players.size());
  std::iota(candidates.begin(), candidates.end(), 0);
  std::ranges::stable_sort(candidates, std::greater(), [&](int player) {
    return std::pair(sums.players[player].name == name, sums.players[player].games);
  });
  std::set<int> anchored;
  std::erase_if(candidates, [&](int player) { return !anchored.insert(fit.group(player)).second; });
  return candidates;
}

// As the results spell it.
std::string anchor_name(const Sums& sums, const std::string& name) {
  if (name.empty() || sums.indices.contains(name)) return name;
  const auto names = std::views::keys(sums.indices);
  for (const std::string& known : names) {
    if (to_nfc(known) == to_nfc(name)) return known;
  }
  throw UsageError("the anchor '{}' is none of the players{}", name,
                   suggestion(name, {names.begin(), names.end()}));
}

}  // namespace

const Rating* Standings::find(const std::string& name) const {
  const auto found = std::ranges::find(ratings, name, &Rating::name);
  return found == ratings.end() ? nullptr : &*found;
}

Standings make_standings(std::span<const GameResult> results, const std::vector<std::string>& names,
                         const Anchor& anchor) {
  Sums sums(results, names);
  const std::string base_name = anchor_name(sums, anchor.name);
  const auto tallies = std::views::values(sums.tallies);
  const int players = static_cast<int>(sums.players.size());
  Standings standings;
  standings.fit =
      std::make_shared<EloFit>(players, std::vector<Tally>(tallies.begin(), tallies.end()));
  const EloFit& fit = *standings.fit;
  standings.black_advantage = fit.black_advantage();
  for (const int base : choose_anchors(sums, fit, base_name)) {
    std::vector<int> members;
    for (int player = 0; player < players; ++player) {
      if (fit.group(player) != fit.group(base)) continue;
      members.push_back(player);
      Rating& rating = sums.players[player];
      rating.index = player;
      rating.group = standings.groups;
      rating.estimate = fit.difference(player, base);
      if (rating.group == 0) rating.estimate.elo += anchor.elo;
    }
    // Ties go by name, and ignore the fit's rounding, so the order of the games does not matter.
    std::ranges::sort(members, {}, [&](int player) {
      const Rating& rating = sums.players[player];
      return std::pair(-rounded(rating.estimate.elo, 1000), std::string_view(rating.name));
    });
    for (size_t rank = 0; rank < members.size(); ++rank) {
      Rating& rating = standings.ratings.emplace_back(sums.players[members[rank]]);
      if (rank + 1 == members.size()) break;
      rating.superiority_to_next =
          fit.difference(members[rank], members[rank + 1]).chance_positive();
    }
    if (standings.groups++ == 0) standings.anchor = sums.players[base].name;
  }
  for (auto& [both, pair] : sums.pairs) {
    pair.a = sums.players[both.first].name;
    pair.b = sums.players[both.second].name;
    pair.superiority = fit.difference(both.first, both.second).chance_positive();
    standings.games += pair.games();
    standings.distinct += pair.distinct;
    standings.pairs.push_back(std::move(pair));
  }
  return standings;
}

}  // namespace keima
