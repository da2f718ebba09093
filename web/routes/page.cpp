#include "base/build_info.h"
#include "base/embedded_file.h"
#include "engine/levels.h"
#include "web/routes/routes.h"

KEIMA_EMBED_FILE(board_page, KEIMA_BOARD_PAGE)

namespace keima {
namespace {

using Json = nlohmann::json;

Json server_json(const PlayerPool& players, const GameSpec& game) {
  Json rules = Json::array();
  for (const std::string& name : rule_set_names()) {
    rules.push_back({{"name", name},
                     {"komi", usual_komi(rules_named(name), false)},
                     {"handicap_komi", usual_komi(rules_named(name), true)}});
  }
  Json levels = Json::array();
  for (int level = 1; level <= kFullLevel; ++level) levels.push_back(describe_level(level));
  Json run;
  if (const std::optional<RunFolder>& folder = players.run()) {
    run = {{"name", std::filesystem::weakly_canonical(folder->root()).filename().string()},
           {"generations", folder->generations()}};
  }
  const Settings& settings = players.settings();
  const bool has_level = settings.options.was_set("play.level");
  return {{"version", version()},
          {"network", players.name()},
          {"run", run},
          {"rules", rules},
          {"levels", levels},
          {"searches", players.lent()},
          {"game",
           {{"size", game.shape.width},
            {"rules", game.rules},
            {"level", has_level ? Json(settings.play.level) : Json()}}}};
}

}  // namespace

std::vector<Route> page_routes(const PlayerPool& players, const GameSpec& game) {
  return {
      {Route::Method::get, "/",
       [](const Client&) { return Reply{"text/html; charset=utf-8", std::string(board_page())}; }},
      {Route::Method::get, "/api/server",
       [&](const Client&) { return json_reply(server_json(players, game)); }}};
}

}  // namespace keima
