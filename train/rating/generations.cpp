#include "train/rating/generations.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "base/error.h"
#include "core/notation.h"
#include "net/format/network_file.h"

namespace keima {
namespace {

// Many generations are loaded at once.
constexpr int kMaxCacheMb = 4;

}  // namespace

bool is_playable(const Path& network) {
  if (!std::filesystem::exists(network)) return false;
  try {
    load_network(network);
    return true;
  } catch (const DamageError& error) {
    spdlog::warn("{}, so it is left out", error.what());
    return false;
  }
}

CompetitorHandle generation_player(int generation, const Path& network, EngineOptions engine,
                                   int visits, const SearchOptions& search) {
  engine.cache_mb = std::min(engine.cache_mb, kMaxCacheMb);
  engine.seed = 0;
  // Young networks would otherwise pass at once, and their games would all end alike.
  PlayerSettings settings = for_match({.search = search, .ending = EndingStyle::played_out});
  settings.play.visits = visits;
  return std::make_shared<Competitor>(
      network_player(player_name(generation, network), load_network(network), engine, settings));
}

std::vector<int> every_nth(const std::vector<int>& generations, int every) {
  std::vector<int> chosen = generations;
  std::erase_if(chosen, [&](int number) {
    return number % every != 0 && number != generations.front() && number != generations.back();
  });
  return chosen;
}

std::vector<int> evenly_spaced(const std::vector<int>& generations, int most) {
  int every = 1;
  while (every_nth(generations, every).size() > most) every *= 2;
  return every_nth(generations, every);
}

std::string conditions_folder(const GameSpec& game, int visits) {
  return fmt::format("{}-{}-komi{}-visits{}", shape_text(game.shape), game.rules, game.komi,
                     visits);
}

}  // namespace keima
