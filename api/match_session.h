#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>

#include "api/match_request.h"
#include "api/sprt_watch.h"
#include "match/duplicate/matchpoints.h"
#include "match/rating/standings.h"
#include "match/tournament.h"

namespace keima {

struct MatchResult {
  Path out;
  // Of all the games in the folder between these players.
  Standings standings;
  bool is_complete = false;
  // These three count only the games played now, and not those that the folder already held.
  int64_t played = 0;
  int64_t evaluations = 0;
  double evals_per_second = 0;
  std::optional<std::vector<DuplicateGame>> duplicate = {};
  std::optional<SprtWatch> sprt = {};
};

// What `keima match --json` prints, and `keima.match` returns.
nlohmann::ordered_json to_json(const MatchResult& result);

// A match that is ready to play, with its players loaded and its folder locked.
class MatchSession {
 public:
  // A request that it refuses leaves no folder behind.
  explicit MatchSession(const MatchRequest& request);

  // `should_stop` is asked often, on the caller's thread, and may call the accessors below.
  MatchResult play(const std::function<bool()>& should_stop);

  int64_t games_to_play() const { return tournament_->games_to_play(); }
  int64_t games_played() const { return tournament_->games_played(); }
  const std::optional<SprtWatch>& sprt() const { return sprt_; }

 private:
  Path out_;
  std::vector<CompetitorHandle> players_;
  std::vector<Pairing> pairings_;
  Anchor anchor_;
  std::unique_ptr<MatchFolder> folder_;
  std::unique_ptr<Tournament> tournament_;
  std::optional<SprtWatch> sprt_;
  bool is_duplicate_;
};

// Reads NAME or NAME=ELO. `argument` is what an error calls the text.
Anchor parse_anchor(const std::string& text, std::string_view argument);
// Logs a warning for whatever makes the ratings less sure than they look.
void warn_of_weaknesses(const Standings& standings);

}  // namespace keima
