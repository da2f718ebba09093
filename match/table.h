#pragma once

#include <map>

#include "match/match_player.h"

namespace keima {

// Plays one game at a time on the caller's thread, for players that cannot be batched. Outside
// engines stay running between games, and are started again after a forfeit. The conditions must
// outlive it.
class Table {
 public:
  Table(const Conditions& conditions, MatchPlayer::ShouldStop should_stop)
      : conditions_(conditions), should_stop_(std::move(should_stop)) {}

  // Throws Interrupted if it is stopped.
  SgfGame play(const Fixture& fixture);

 private:
  MatchPlayer& seated(const CompetitorHandle& player);

  const Conditions& conditions_;
  MatchPlayer::ShouldStop should_stop_;
  std::map<CompetitorHandle, std::unique_ptr<MatchPlayer>> players_;
};

}  // namespace keima
