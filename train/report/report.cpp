#include "train/report/report.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "base/build_info.h"
#include "base/embedded_file.h"
#include "base/error.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "core/notation.h"
#include "core/symmetry.h"
#include "net/format/network_file.h"
#include "search/softmax.h"
#include "selfplay/shard_reader.h"
#include "train/rating/generations.h"
#include "train/rating/trend.h"
#include "train/run/metrics.h"

KEIMA_EMBED_FILE(report_page, KEIMA_REPORT_PAGE)

namespace keima {
namespace {

using Json = nlohmann::json;

constexpr int kMostMetrics = 1000;
constexpr int kMostOpenings = 10;
constexpr int kGames = 6;
constexpr const char* kSeedCaveat = ". That interval leaves out the spread between seeds";
constexpr std::string_view kDataMarker = "/*DATA*/";
constexpr std::string_view kDataTag = R"(id="data">)";

Json elo_json(const EloEstimate& estimate) {
  return {{"elo", std::round(estimate.elo)},
          {"low", std::round(estimate.low())},
          {"high", std::round(estimate.high())}};
}

Json gain_json(const Gain& gain) {
  Json json = elo_json(gain.elo);
  json["against"] = gain.against;
  if (const std::optional<Margin>& margin = gain.margin) {
    json["margin"] = {{"points", rounded(margin->points, 10)},
                      {"low", rounded(margin->low(), 10)},
                      {"high", rounded(margin->high(), 10)}};
  }
  return json;
}

Json metrics_json(const RunFolder& run) {
  const std::map<int, std::string> lines = read_metrics(run.metrics());
  const auto numbers = std::views::keys(lines);
  Json list = Json::array();
  for (const int number : evenly_spaced({numbers.begin(), numbers.end()}, kMostMetrics))
    list.push_back(Json::parse(lines.at(number)));
  return list;
}

Json ratings_json(const RatedRuns& rated, const RatedRun& run) {
  const std::map<int, Gain> gains = neighbour_gains(rated, run);
  const Rating* newest = gains.empty() ? nullptr : rated.find(run, gains.rbegin()->first);
  Json list = Json::array();
  for (const auto& [generation, totals] : totals_by_generation(run.folder.metrics())) {
    const Rating* rating = run.players.contains(generation) ? rated.find(run, generation) : nullptr;
    if (rating == nullptr) continue;
    list.push_back(elo_json(rating->estimate));
    list.back().update(
        {{"generation", generation}, {"seconds", totals.seconds}, {"games", totals.games}});
    if (gains.contains(generation)) list.back()["gain"] = gain_json(gains.at(generation));
    if (newest != nullptr)
      list.back()["against_newest"] = elo_json(rated.standings.difference(*rating, *newest));
  }
  return list;
}

Json references_json(const RatedRuns& rated) {
  std::set<std::string> generations;
  for (const RatedRun& run : rated.runs) {
    for (const std::string& name : std::views::values(run.players)) generations.insert(name);
  }
  Json list = Json::array();
  for (const Rating& rating : rated.standings.ratings) {
    if (rating.group != 0 || generations.contains(rating.name)) continue;
    list.push_back(elo_json(rating.estimate));
    list.back()["name"] = rating.name;
  }
  return list;
}

Json turn_json(Turn turn, Shape shape) {
  return {{"player", turn.player == Color::black ? "B" : "W"},
          {"point", turn.move.is_pass() ? Json() : Json(shape.index(turn.move))}};
}

// The page holds no rules, so each move comes with the stones that it takes.
Json moves_json(const GameRecord& game) {
  Json list = Json::array();
  Position position = start_position(game);
  for (const MoveRecord& move : game.moves) {
    const Board before = position.board();
    position.set_to_move(move.turn.player);
    position.play(move.turn.move);
    std::vector<int> removed;
    before.for_each_point([&](Move point, Cell cell) {
      const bool had_stone = before.has_stone(cell) || point == move.turn.move;
      if (had_stone && !position.board().has_stone(cell))
        removed.push_back(game.shape.index(point));
    });
    list.push_back(turn_json(move.turn, game.shape));
    list.back().update({{"removed", removed},
                        {"winrate", rounded(move.value.winrate(), 1e3)},
                        {"score", rounded(move.value.score, 10)}});
  }
  return list;
}

Json games_json(const RunFolder& run) {
  Json list = Json::array();
  if (!std::filesystem::exists(run.games())) return list;
  for (const GameRecord& game : sample_games(run.games(), kGames))
    list.push_back(report_game(game));
  return list;
}

std::string summary(const RunFolder& run) {
  const std::vector<int> generations = run.generations();
  if (generations.empty() || !is_playable(run.network(generations.back()))) return "";
  auto notes = load_network(run.network(generations.back())).notes;
  const std::string size = fmt::format("A {}x{} network", notes["blocks"], notes["channels"]);
  return notes.contains("trained_on") ? size + "; " + notes["trained_on"] : size;
}

// With no '<' left in it, no name can end the script element that holds it.
std::string script_text(const Json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    c == '<' ? text += "\\u003c" : text += c;
  }
  return text;
}

}  // namespace

std::string report_html(const Json& data) {
  std::string page(report_page());
  return page.replace(page.find(kDataMarker), kDataMarker.size(), script_text(data));
}

Json report_data(std::string_view html) {
  constexpr int kDeepestData = 16;
  const size_t tag = html.find(kDataTag);
  if (tag == std::string_view::npos) return nullptr;
  html.remove_prefix(tag + kDataTag.size());
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) {
    return depth < kDeepestData;
  };
  Json data = Json::parse(html.substr(0, html.find('<')), is_shallow, /*allow_exceptions=*/false);
  return data.is_object() ? data : Json();
}

bool is_report(const Path& file) {
  constexpr int kHeadBytes = 4096;
  return read_part(file, 0, kHeadBytes).find("<title>Keima training report</title>") !=
         std::string::npos;
}

Json report_game(const GameRecord& game) {
  const std::string network = game.networks.empty() ? "" : game.networks.back();
  const std::optional<int> generation = parse_number<int>(network.substr(network.rfind('-') + 1));
  Json setup = Json::array();
  for (const Turn stone : game.setup) setup.push_back(turn_json(stone, game.shape));
  return {{"generation", generation ? Json(*generation) : Json()},
          {"width", game.shape.width},
          {"height", game.shape.height},
          {"komi", game.komi},
          {"result", result_text(game.score)},
          {"setup", setup},
          {"moves", moves_json(game)}};
}

// The mean over the symmetries, which all leave an empty board as it is.
const std::vector<float>& ReportWriter::opening_policy(const Path& network, const GameSpec& game) {
  if (policies_.contains(network) || !is_playable(network)) return policies_[network];
  const EngineOptions engine = EngineOptions{.device = "cpu", .cache_mb = 0, .seed = 0}.resolved();
  const Position empty = game.empty_position();
  std::vector<float> policy = make_evaluator(load_network(network), engine)->evaluate(empty).policy;
  softmax(policy);
  std::vector<float> mean(policy.size());
  mean.back() = policy.back();
  const int count = symmetry_count(empty.shape());
  for (int number = 0; number < count; ++number) {
    for_each_image(empty.shape(), Symmetry(number, empty.shape()), [&](int index, int image) {
      mean[index] += policy[image] / static_cast<float>(count);
    });
  }
  return policies_[network] = std::move(mean);
}

void ReportWriter::write(const Path& path, const RatedRuns& rated) {
  const GameSpec& game = rated.game;
  Json data = {{"version", version()},
               {"conditions", fmt::format("{}, {} rules, komi {}, {}", shape_text(game.shape),
                                          game.rules, game.komi, counted(rated.visits, "visit"))},
               {"anchor", rated.standings.anchor},
               {"rating_games", rated.standings.games},
               {"references", references_json(rated)}};
  for (const RatedRun& run : rated.runs) {
    Json openings = Json::array();
    for (const int generation : evenly_spaced(run.folder.generations(), kMostOpenings)) {
      Json policy = Json::array();
      for (const float share : opening_policy(run.folder.network(generation), game))
        policy.push_back(rounded(share, 1e5));
      if (policy.empty()) continue;
      openings.push_back({{"generation", generation},
                          {"width", game.shape.width},
                          {"height", game.shape.height},
                          {"policy", policy}});
    }
    const std::optional<Trend> trend = trend_of(rated, run);
    data["runs"].push_back(
        {{"name", run.name},
         {"summary",
          summary(run.folder) + (run.lead ? ". " + rated.lead_text(run) + kSeedCaveat : "")},
         {"trend", trend ? trend->sentence() : ""},
         {"metrics", metrics_json(run.folder)},
         {"ratings", ratings_json(rated, run)},
         {"openings", openings},
         {"games", games_json(run.folder)}});
  }
  write_file(path, report_html(data));
}

void LiveReport::write(const RunFolder& run, const RatedRuns& rated, double seconds) {
  constexpr double kLeastSecondsBetween = 15;
  constexpr double kMostShareOfTime = 0.002;
  const Stopwatch clock;
  try {
    writer_.write(run.report(), rated);
  } catch (const Error& error) {
    spdlog::warn("the report was not written: {}", error.what());
  }
  const double spent = clock.seconds();
  next_seconds_ = seconds + spent + std::max(kLeastSecondsBetween, spent / kMostShareOfTime);
}

}  // namespace keima
