#include "match/result_files.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "match/match_folder.h"
#include "records/sgf/reader.h"

namespace keima {
namespace {

class Namesakes {
 public:
  // The name of a player of a file's game.
  std::string distinct_name(const std::string& name, const Path& file) {
    const Path folder = file.parent_path();
    if (!folders_.contains(folder)) folders_[folder] = MatchFolder::stored_players(folder);
    const auto player = folders_[folder].find(name);
    if (player == folders_[folder].end()) return name;

    std::vector<Identity>& known = identities_[name];
    const auto index = std::ranges::find(known, player->second) - known.begin();
    std::string distinct = index == 0 ? name : fmt::format("{} ({})", name, index + 1);
    if (index == std::ssize(known)) {
      known.push_back(player->second);
      if (index > 0)
        spdlog::warn("'{}' in {} is another player than before, and is rated as '{}'", name,
                     folder.string(), distinct);
    }
    return distinct;
  }

 private:
  std::map<Path, std::map<std::string, Identity>> folders_;
  std::map<std::string, std::vector<Identity>> identities_;
};

}  // namespace

std::vector<GameResult> read_results(const std::vector<Path>& paths) {
  std::vector<GameResult> results;
  std::set<Path> seen;
  std::vector<Path> unrated;
  std::set<std::tuple<int, int, int>> kinds_of_game;
  Namesakes namesakes;
  const auto read = [&](const Path& file) {
    for (SgfGame& game : read_sgf(file)) {
      game.black_name = to_nfc(namesakes.distinct_name(game.black_name, file));
      game.white_name = to_nfc(namesakes.distinct_name(game.white_name, file));
      std::optional<GameResult> result = result_of(game);
      if (result)
        kinds_of_game.emplace(game.shape.width, game.shape.height,
                              game.handicap >= 2 ? game.handicap : 0);
      result ? results.push_back(std::move(*result)) : unrated.push_back(file);
    }
  };
  for (const Path& path : paths) {
    for (const Path& file : list_record_files(path)) {
      try {
        if (seen.insert(std::filesystem::weakly_canonical(file)).second) read(file);
      } catch (const Error& error) {
        spdlog::warn("skipping {}", error.what());
      }
    }
  }
  if (!unrated.empty()) {
    spdlog::warn("skipping {} without a result or two different names, the first in {}",
                 counted(std::ssize(unrated), "game"), unrated.front().string());
  }
  if (kinds_of_game.size() > 1)
    spdlog::warn("the games differ in board size or handicap, and are rated as if they did not");
  return results;
}

}  // namespace keima
