#include "match/rating/standings_json.h"

#include "base/text.h"

namespace keima {

nlohmann::ordered_json to_json(const EloEstimate& estimate) {
  return {{"elo", rounded(estimate.elo, 10)},
          {"low", rounded(estimate.low(), 10)},
          {"high", rounded(estimate.high(), 10)}};
}

nlohmann::ordered_json to_json(const std::optional<Margin>& margin) {
  if (!margin) return nullptr;
  return {{"points", rounded(margin->points, 10)},
          {"low", rounded(margin->low(), 10)},
          {"high", rounded(margin->high(), 10)}};
}

nlohmann::ordered_json to_json(const Standings& standings) {
  using Json = nlohmann::ordered_json;
  Json json = {{"pairs", Json::array()},
               {"ratings", Json::array()},
               {"anchor", standings.anchor},
               {"groups", standings.groups},
               {"games", standings.games},
               {"distinct", standings.distinct},
               {"black_advantage", to_json(standings.black_advantage)}};
  for (const PairScore& pair : standings.pairs) {
    json["pairs"].push_back({{"a", pair.a},
                             {"b", pair.b},
                             {"wins", pair.wins},
                             {"losses", pair.losses},
                             {"draws", pair.draws},
                             {"distinct", pair.distinct},
                             {"los", rounded(pair.superiority, 1e4)},
                             {"margin", to_json(pair.leads.margin())}});
  }
  for (const Rating& rating : standings.ratings) {
    Json entry = {{"name", rating.name}};
    entry.update(to_json(rating.estimate));
    entry.update({{"group", rating.group + 1},
                  {"games", rating.games},
                  {"points", rating.points},
                  {"forfeits", rating.forfeits}});
    json["ratings"].push_back(entry);
  }
  return json;
}

}  // namespace keima
