#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "base/error.h"
#include "engine/analysis/query.h"

namespace keima {

using Json = nlohmann::json;

class QueryError : public Error {
 public:
  QueryError(std::string_view field_name, std::string_view message)
      : Error("{}", message), field(field_name) {}

  std::string field;
};

// `json` is an object with an id. Throws a QueryError.
Query parse_query(const Json& json, const AnalysisOptions& defaults);

// Takes one of KataGo's settings. False if Keima has nothing like it; throws for a bad value.
bool apply_katago_setting(std::string_view name, std::string_view value, AnalysisOptions& options);

}  // namespace keima
