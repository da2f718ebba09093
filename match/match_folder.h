#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "base/os/files.h"
#include "match/competitor.h"
#include "match/game_result.h"

namespace keima {

// The games of one match, each in its own SGF file, and a note of who played them and how.
// Any thread may add games and ask about them.
class MatchFolder {
 public:
  // Writes nothing. Throws if the folder holds a match under other conditions.
  MatchFolder(Path root, const Conditions& conditions);

  static std::optional<uint64_t> stored_seed(const Path& root);
  // None for a folder that holds no match.
  static std::map<std::string, Identity> stored_players(const Path& root);
  const Path& root() const { return root_; }

  // Keeps other processes that lock it out.
  void lock();
  // Makes the folder and notes the players. Throws if a name there stands for another player, or
  // without `force` if a game of theirs could replace a file that no match wrote.
  void enrol(const std::vector<CompetitorHandle>& players, bool force = false);
  void add(const SgfGame& game);

  // Nothing if the game has not been played.
  std::optional<GameResult> find(const std::string& black, const std::string& white,
                                 int round) const;
  // Of the first `games` of a pairing.
  int64_t missing_games(const std::string& a, const std::string& b, int64_t games) const;
  std::vector<GameResult> results() const;

 private:
  void read_games();
  void require_free_names(const std::vector<CompetitorHandle>& players, bool force) const;

  Path root_;
  Identity conditions_;
  std::map<std::string, Identity> players_;
  std::vector<Path> strangers_;  // SGF files that are no whole game of this match.
  std::optional<FileLock> lock_;
  mutable std::mutex mutex_;
  std::map<std::tuple<std::string, std::string, int>, GameResult, std::less<>> results_;
};

}  // namespace keima
