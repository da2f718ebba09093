// Opening and saving game records.

#include <algorithm>

#include "base/text.h"
#include "core/notation.h"
#include "engine/review/annotation.h"
#include "records/sgf/cleaning.h"
#include "records/sgf/reader.h"
#include "records/sgf/writer.h"
#include "web/record_json.h"
#include "web/routes/routes.h"

namespace keima {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxGamesOpened = 500;

// The reply is written as text, a node at a time: as JSON values it would take 20 times the memory.
Reply open_games(const Client& client) {
  std::string text = R"({"games":[)";
  size_t games = 0;
  const auto add_game = [&](const SgfTree& tree) {
    if (games == kMaxGamesOpened) throw Error("the limit is {} games in a file", kMaxGamesOpened);
    check_node_count(tree.nodes.size());
    SgfGame game = read_main_line(tree);
    assume_missing_komi(game);
    text += games++ == 0 ? R"({"nodes":)" : R"(,{"nodes":)";
    append_tree_json(cleaned(tree), text);
    text += R"(,"origin":)" + compact_json(tree.origin);
    text += R"(,"warnings":)" + compact_json(game.warnings) + "}";
  };
  parse_sgf_trees(client.body, add_game, kMaxRequestBytes);
  if (games == 0) throw Error("it holds no SGF game");
  text += "]}\n";
  return {"application/json", std::move(text)};
}

// The inverse of review_json.
MoveReview review_from_json(const Fields& fields, const SgfGame& game, int number) {
  constexpr double kMost = 1e6;
  const auto figure = [&](const char* key, double min, double max) {
    if (!fields.has(key)) throw Error("'{}' is missing", key);
    return static_cast<float>(fields.number(key, 0, min, max));
  };
  MoveReview review{number,
                    game.moves[number - 1].turn,
                    {figure("winrate", 0, 1), 0, figure("score", -kMost, kMost)}};
  if (fields.text("move") != vertex_text(review.turn.move, game.shape))
    throw Error("it is of another move");
  if (fields.has("temperature")) review.temperature = figure("temperature", -kMost, kMost);
  if (!fields.has("better")) return review;

  Mistake& mistake = review.mistake.emplace();
  for (const Json& vertex : fields.list("better")) {
    const std::optional<Move> move =
        vertex.is_string() ? parse_any_move(vertex.get<std::string>(), game.shape) : std::nullopt;
    if (!move) throw Error("'better' must be a list of moves");
    mistake.better_line.push_back(*move);
  }
  if (mistake.better_line.empty()) throw Error("'better' must not be empty");
  mistake.winrate_lost = figure("winrate_lost", -1, 1);
  mistake.points_lost = figure("points_lost", -kMost, kMost);
  mistake.cost = figure("cost", -kMost, kMost);
  const auto side = static_cast<float>(sign(review.turn.player));
  mistake.better_value = {std::clamp(review.value.win + side * mistake.winrate_lost, 0.0F, 1.0F), 0,
                          review.value.score + side * mistake.points_lost};
  return review;
}

void add_reviews(const PlayerPool& players, const Fields& fields, SgfTree& tree) {
  const Json& list = fields.list("reviews");
  if (list.empty()) return;
  SgfGame game = read_main_line(tree);
  assume_missing_komi(game);
  if (list.size() > game.moves.size()) throw Error("'reviews' is longer than the main line");
  std::vector<MoveReview> reviews;
  for (const Json& entry : list) {
    const int number = static_cast<int>(reviews.size()) + 1;
    try {
      reviews.push_back(review_from_json(Fields::of(entry), game, number));
    } catch (const Error& error) {
      throw Error("the review of move {}: {}", number, error.what());
    }
  }
  const std::string generation = fields.text("network", "");
  std::string terms =
      review_terms(generation.empty() ? players.name() : "of generation " + one_line(generation),
                   players.settings().review.visits, game);
  if (reviews.size() < game.moves.size())
    terms += fmt::format(" The review ends at move {}.", reviews.size());
  annotate(tree, game.shape, reviews, terms);
}

Json save_game(const PlayerPool& players, const Fields& fields) {
  SgfTree tree = cleaned(tree_from_json(fields.list("nodes")));
  if (fields.has("reviews")) add_reviews(players, fields, tree);
  return {{"sgf", sgf_text(tree)}};
}

}  // namespace

std::vector<Route> file_routes(const PlayerPool& players) {
  return {
      {Route::Method::post, "/api/open", open_games},
      json_route("/api/save", [&](const Fields& fields) { return save_game(players, fields); })};
}

}  // namespace keima
