#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/error.h"
#include "gtp/gtp_options.h"
#include "search/search.h"

namespace keima {

using Json = nlohmann::json;

class QueryError : public Error {
 public:
  QueryError(std::string_view field_name, std::string_view message)
      : Error("{}", message), field(field_name) {}

  std::string field;
};

// A request of KataGo's analysis protocol, for some positions of one game.
struct Query {
  // A Position is too large for the many queries that may wait.
  struct Start {
    Shape shape;
    Rules rules = {};
    float komi = 0;
    std::vector<Turn> stones = {};
    Color player = Color::black;

    Position position() const;
  };
  struct Wanted {
    int turn = 0;
    int64_t priority = 0;
  };

  std::string id;
  Start start;
  std::vector<Turn> moves = {};
  std::vector<Wanted> turns = {};
  AnalysisOptions options = {};
  double root_temperature = 1;
  MoveBans bans = {};
  double report_seconds = kNoLimit;
  int line_length = 15;
  bool with_ownership = false;
  bool with_moves_ownership = false;
  bool with_policy = false;
  bool with_line_visits = false;
  std::vector<std::pair<std::string, std::string>> warnings = {};  // Each with its field.

  // The playout advantage of the player who is to move.
  double advantage_of(Color player) const;
};

// `json` is an object with an id. Throws a QueryError.
Query parse_query(const Json& json, const AnalysisOptions& defaults);

// Takes one of KataGo's settings. False if Keima has nothing like it; throws for a bad value.
bool apply_katago_setting(std::string_view name, std::string_view value, AnalysisOptions& options);

}  // namespace keima
