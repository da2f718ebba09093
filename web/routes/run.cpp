#include "records/sgf/writer.h"
#include "selfplay/shard_reader.h"
#include "train/report/report.h"
#include "web/routes/routes.h"

namespace keima {
namespace {

using Json = nlohmann::json;

constexpr int kNewestGames = 4;
constexpr int64_t kMaxReportBytes = 64 << 20;

// A run may come from someone else. Only its report's data is taken, so its scripts never run, and
// a link to elsewhere is not followed.
Json run_report(const RunFolder& run) {
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(run.report())))
    return nullptr;
  return report_data(read_file(run.report(), kMaxReportBytes));
}

Json run_state(const RunFolder& run) {
  Json games = Json::array();
  if (std::filesystem::is_directory(run.games())) {
    for (const GameRecord& game : newest_games(run.games(), kNewestGames)) {
      Json& shown = games.emplace_back(report_game(game));
      shown["id"] = std::to_string(game.id);
      shown["sgf"] = sgf_text(to_sgf(game));
    }
  }
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(run.report(), missing);
  return {{"games", games},
          {"report_stamp",
           missing ? Json() : Json(std::to_string(written.time_since_epoch().count()))}};
}

}  // namespace

std::vector<Route> run_routes(const RunFolder& run) {
  constexpr auto kGet = Route::Method::get;
  return {{kGet, "/report",
           [](const Client&) { return Reply{"text/html; charset=utf-8", report_html(nullptr)}; }},
          {kGet, "/api/report", [&](const Client&) { return json_reply(run_report(run)); }},
          {kGet, "/api/run", [&](const Client&) { return json_reply(run_state(run)); }}};
}

}  // namespace keima
