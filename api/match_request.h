#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/given_settings.h"
#include "api/players.h"

namespace keima {

constexpr int64_t kMaxMatchGames = 1'000'000;
constexpr int kDefaultMatchGames = 100;
// In a match, this is the default of play.visits.
constexpr int kDefaultMatchVisits = 100;

// A match, as the user describes it. MatchSession checks it.
struct MatchRequest {
  std::vector<Entrant> players = {};
  GivenSettings settings = {};
  // For each pair of players. With `sprt`, the default is no limit.
  std::optional<int64_t> games = {};
  // Only the first player meets the others.
  bool gauntlet = false;
  // The lower and the higher hypothesis for the first player's lead in Elo.
  std::optional<std::pair<double, double>> sprt = {};
  // NAME or NAME=ELO. The default is the last player, at 0.
  std::string anchor = {};
  // Game records to start from, in place of sampled moves.
  std::optional<Path> openings = {};
  // Game records that make this a duplicate event. Each is one board, and play starts
  // `before_end` moves before its end.
  std::optional<Path> duplicate = {};
  std::optional<size_t> before_end = {};
  // A match that the folder holds is resumed. The default is a new folder under matches/.
  std::optional<Path> out = {};
  // Replace files in `out` that are not this match's games.
  bool force = false;

  // The caller's own words for the fields above and for keys, where they differ: the program maps
  // "before_end" to "--before-end", and "match.clock" to "--clock".
  std::map<std::string, std::string> argument_names = {};

  // What an error calls a field or a key.
  std::string name_of(const std::string& word) const {
    const auto found = argument_names.find(word);
    return found == argument_names.end() ? word : found->second;
  }
};

}  // namespace keima
