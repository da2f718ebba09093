#pragma once

#include <functional>
#include <optional>
#include <string>

#include "api/duplicate_event.h"
#include "api/players.h"
#include "api/sprt_watch.h"
#include "match/rating/standings.h"
#include "match/tournament.h"

namespace keima {

// The match that the flags of `keima match` describe, with its folder locked.
class MatchSession {
 public:
  // Whatever it refuses leaves no folder behind.
  explicit MatchSession(const CommandLine& line, const Guests& guests = {});

  // `should_stop` is asked often, on the caller's thread.
  void play(const std::function<bool()>& should_stop);

  const Path& out() const { return out_; }
  bool is_complete() const { return complete_; }
  const Tournament& tournament() const { return *tournament_; }
  const std::optional<SprtWatch>& sprt() const { return sprt_; }
  Standings standings() const;
  std::vector<DuplicateGame> duplicate_results() const {
    return duplicate_games(pairings_, *folder_);
  }
  std::string json_text() const;

 private:
  Path out_;
  std::vector<CompetitorHandle> players_;
  std::vector<Pairing> pairings_;
  Anchor anchor_;
  std::unique_ptr<MatchFolder> folder_;
  std::unique_ptr<Tournament> tournament_;
  std::optional<SprtWatch> sprt_;
  bool is_duplicate_;
  bool complete_ = false;
};

}  // namespace keima
