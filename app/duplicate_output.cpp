#include "app/duplicate_output.h"

#include <fmt/format.h>

#include "app/console.h"
#include "base/text.h"

namespace keima {

nlohmann::ordered_json duplicate_json(std::vector<DuplicateGame> games) {
  using Json = nlohmann::ordered_json;
  Json json = {{"players", Json::array()}, {"results", Json::array()}};
  for (const DuplicateScore& score : score_duplicate(games)) {
    json["players"].push_back({{"name", score.name},
                               {"matchpoints", score.matchpoints},
                               {"games", score.games},
                               {"lead", rounded(score.lead, 1000)},
                               {"margin", rounded(score.margin, 1000)}});
  }
  for (const DuplicateGame& game : games) {
    json["results"].push_back({{"black", game.black},
                               {"white", game.white},
                               {"board", game.board},
                               {"net", rounded(game.net, 1e4)},
                               {"black_matchpoints", game.black_matchpoints},
                               {"white_matchpoints", game.white_matchpoints}});
  }
  return json;
}

void print_duplicate(std::vector<DuplicateGame> games) {
  print_line("Matchpoints  Games  Points a game over the mean  Player");
  for (const DuplicateScore& score : score_duplicate(games)) {
    const std::string margin = score.margin > 0 ? fmt::format(" ± {:.2f}", score.margin) : "";
    print_line(fmt::format("{:>11}  {:>5}  {:>27}  {}", score.matchpoints, score.games,
                           fmt::format("{:+.2f}{}", score.lead, margin), score.name));
  }
}

}  // namespace keima
