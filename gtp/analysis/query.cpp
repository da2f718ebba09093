#include "gtp/analysis/query.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "gtp/arguments.h"
#include "records/sgf/game.h"

namespace keima {
namespace {

constexpr int kMaxMoves = 10'000;
constexpr double kMaxVisits = 2e9;
constexpr double kMaxWhole = 9e18;

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>()
                           : value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

double number_within(const Json& value, double min, double max) {
  if (!value.is_number() || value.get<double>() < min || value.get<double>() > max)
    throw Error("must be a number from {} to {}", min, max);
  return value;
}

int64_t whole_within(const Json& value, double min, double max) {
  const double number = number_within(value, min, max);
  if (number != std::floor(number)) throw Error("must be a whole number");
  return static_cast<int64_t>(number);
}

const Json::array_t& list(const Json& value) {
  if (!value.is_array()) throw Error("must be a list");
  if (value.size() > kMaxMoves) throw Error("must have at most {} entries", kMaxMoves);
  return value.get_ref<const Json::array_t&>();
}

Color player_of(const Json& value) {
  if (const std::optional<Color> player = color_named(plain_text(value))) return *player;
  throw Error(R"(a player must be "B" or "W")");
}

// A vertex, or "(X,Y)" from the top left.
Move move_of(const Json& value, Shape shape) {
  const std::string text = plain_text(value);
  if (const std::optional<Move> move = parse_vertex(trim(text), shape)) return *move;
  if (const size_t comma = text.find(',');
      text.starts_with('(') && text.ends_with(')') && comma != std::string::npos) {
    const int x = parse_number<int>(trim(text.substr(1, comma - 1))).value_or(-1);
    const int y =
        parse_number<int>(trim(text.substr(comma + 1, text.size() - comma - 2))).value_or(-1);
    if (x >= 0 && x < shape.width && y >= 0 && y < shape.height) return Move::at(x, y);
  }
  throw Error("Could not parse board location: {}", text.substr(0, 40));
}

std::vector<Turn> turns_of(const Json& value, Shape shape) {
  std::vector<Turn> turns;
  for (const Json& pair : list(value)) {
    if (!pair.is_array() || pair.size() != 2)
      throw Error(R"(must be a list of pairs such as ["B","D4"])");
    turns.push_back({player_of(pair[0]), move_of(pair[1], shape)});
  }
  return turns;
}

// Records from servers may break ko or the suicide rule, and are played as they are.
void check_moves(Position position, const std::vector<Turn>& moves) {
  position.set_rules({KoRule::positional, /*suicide=*/true}, 0);
  for (const auto& [player, move] : moves) {
    position.set_to_move(player);
    const Legality legality = position.legality(move);
    if (legality == Legality::occupied || legality == Legality::suicide)
      throw Error("Illegal move {}: {}", position.move_count(),
                  vertex_text(move, position.shape()));
    position.play(move);
  }
}

// Reads fields, names the one at fault, and knows which were never asked for.
class Fields {
 public:
  explicit Fields(const Json& json) : json_(json) {}

  template <typename Read>
  bool optional(const char* name, const Read& read) {
    known_.insert(name);
    const auto found = json_.find(name);
    if (found == json_.end() || found->is_null()) return false;
    try {
      read(*found);
    } catch (const Error& error) {
      throw QueryError(name, error.what());
    }
    return true;
  }

  template <typename Read>
  void required(const char* name, const Read& read) {
    if (!optional(name, read)) throw QueryError(name, "this field is required");
  }

  void flag(const char* name, bool& into) {
    optional(name, [&](const Json& value) {
      if (!value.is_boolean()) throw Error("must be true or false");
      into = value;
    });
  }

  void warn_of_the_rest(Query& query) const {
    for (const auto& item : json_.items()) {
      if (!known_.contains(item.key()) && item.value() != false)
        query.warnings.emplace_back(item.key(), "Keima ignores this field");
    }
  }

 private:
  const Json& json_;
  std::set<std::string> known_ = {"id"};
};

Query::Start read_start(Fields& fields) {
  Shape shape;
  fields.required("boardXSize", [&](const Json& value) {
    shape.width = static_cast<int>(whole_within(value, kMinSize, kMaxSize));
  });
  fields.required("boardYSize", [&](const Json& value) {
    shape.height = static_cast<int>(whole_within(value, kMinSize, kMaxSize));
  });
  Rules rules;
  fields.required("rules", [&](const Json& value) { rules = parse_rules(plain_text(value)); });
  fields.optional("whiteHandicapBonus", [&](const Json& value) {
    set_rule(rules, "whiteHandicapBonus", plain_text(value));
  });
  double komi = rules.counts_territory() ? 6.5 : 7.5;
  if (rules.has_button) komi = 7;
  fields.optional("komi",
                  [&](const Json& value) { komi = number_within(value, -kMaxKomi, kMaxKomi); });
  Query::Start start{shape, rules, static_cast<float>(komi)};
  fields.optional("initialStones", [&](const Json& value) {
    // A record may set one point up twice.
    start.stones = net_edits(turns_of(value, shape));
    if (start.position().handicap() > 0) start.player = Color::white;
  });
  fields.optional("initialPlayer", [&](const Json& value) { start.player = player_of(value); });
  return start;
}

void read_turns(Fields& fields, Query& query) {
  int64_t priority = 0;
  fields.optional("priority", [&](const Json& value) {
    priority = whole_within(value, -kMaxWhole, kMaxWhole);
  });
  const auto last = static_cast<int>(query.moves.size());
  query.turns = {{last, priority}};
  fields.optional("analyzeTurns", [&](const Json& value) {
    if (list(value).empty()) throw Error("must name at least one turn");
    query.turns.clear();
    for (const Json& turn : list(value))
      query.turns.push_back({static_cast<int>(whole_within(turn, 0, last)), priority});
  });
  fields.optional("priorities", [&](const Json& value) {
    if (list(value).size() != query.turns.size()) throw Error("must be as long as analyzeTurns");
    for (size_t i = 0; i < value.size(); ++i)
      query.turns[i].priority = whole_within(value[i], -kMaxWhole, kMaxWhole);
  });
}

void read_bans(const Json& value, bool allows, Query& query) {
  const Shape shape = query.start.shape;
  for (const Json& ban : list(value)) {
    if (!ban.contains("player") || !ban.contains("moves") || !ban.contains("untilDepth"))
      throw Error("each entry needs player, moves and untilDepth");
    std::vector<Move> moves;
    for (const Json& move : list(ban["moves"])) moves.push_back(move_of(move, shape));
    const Color player = player_of(ban["player"]);
    const auto depth = static_cast<int>(whole_within(ban["untilDepth"], 1, 1e9));
    allows ? query.bans.allow_only(shape, player, moves, depth)
           : query.bans.avoid(shape, player, moves, depth);
  }
}

void read_search(Fields& fields, Query& query) {
  fields.optional("overrideSettings", [&](const Json& value) {
    if (!value.is_object()) throw Error("must be an object");
    for (const auto& item : value.items()) {
      if (!apply_katago_setting(item.key(), plain_text(item.value()), query.options))
        query.warnings.emplace_back("overrideSettings", "Keima ignores " + item.key());
    }
  });
  fields.optional("maxVisits", [&](const Json& value) {
    query.options.visits = static_cast<int>(
        std::min(static_cast<double>(whole_within(value, 1, kMaxWhole)), kMaxVisits));
  });
  fields.optional("rootPolicyTemperature", [&](const Json& value) {
    query.root_temperature = number_within(value, 0.1, 100);
  });
  fields.optional("avoidMoves", [&](const Json& value) { read_bans(value, false, query); });
  fields.optional("allowMoves", [&](const Json& value) { read_bans(value, true, query); });
}

std::string with_colour_in_full(const std::string& value) {
  if (value == "b") return "black";
  return value == "w" ? "white" : value;
}

}  // namespace

Query parse_query(const Json& json, const AnalysisOptions& defaults) {
  Fields fields(json);
  Query query{json.at("id"), read_start(fields)};
  query.options = defaults;
  fields.required("moves", [&](const Json& value) {
    query.moves = turns_of(value, query.start.shape);
    check_moves(query.start.position(), query.moves);
  });
  read_turns(fields, query);
  read_search(fields, query);
  fields.optional("reportDuringSearchEvery", [&](const Json& value) {
    query.report_seconds = number_within(value, 0.001, 1e6);
  });
  fields.optional("analysisPVLen", [&](const Json& value) {
    query.line_length = static_cast<int>(whole_within(value, 1, 1000));
  });
  fields.flag("includeOwnership", query.with_ownership);
  fields.flag("includeMovesOwnership", query.with_moves_ownership);
  fields.flag("includePolicy", query.with_policy);
  fields.flag("includePVVisits", query.with_line_visits);
  fields.warn_of_the_rest(query);
  return query;
}

bool apply_katago_setting(std::string_view name, std::string_view value, AnalysisOptions& options) {
  static constexpr std::pair<std::string_view, const char*> kKeys[] = {
      {"maxVisits", "analysis.visits"},
      {"maxPlayouts", "analysis.visits"},
      {"maxTime", "analysis.seconds"},
      {"wideRootNoise", "analysis.width"},
      {"playoutDoublingAdvantage", "analysis.playout_advantage"},
      {"playoutDoublingAdvantagePla", "analysis.advantage_for"},
      {"reportAnalysisWinratesAs", "analysis.view"},
  };
  const auto* found = std::ranges::find(kKeys, name, [](const auto& pair) { return pair.first; });
  if (found == std::end(kKeys)) return false;
  Options declared;
  options.declare(declared);
  const Option& option = declared.find(found->second);
  const bool is_endless =
      option.key == "analysis.visits" && parse_number<double>(value).value_or(0) > kMaxVisits;
  if (!option.set(is_endless ? "2000000000" : with_colour_in_full(lower_case(value))))
    throw Error("{} must be {}", name, option.allowed);
  return true;
}

}  // namespace keima
