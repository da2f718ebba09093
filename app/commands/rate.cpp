#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "api/match_session.h"
#include "api/players.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/commands/run_settings.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "app/output/results.h"
#include "base/error.h"
#include "base/os/replacing.h"
#include "base/os/system.h"
#include "base/text.h"
#include "core/notation.h"
#include "match/rating/standings_json.h"
#include "match/result_files.h"
#include "train/rating/generations.h"
#include "train/rating/plan.h"
#include "train/rating/trend.h"
#include "train/report/report.h"

namespace keima {
namespace {

constexpr int kMaxStride = 1'000'000'000;

using Json = nlohmann::ordered_json;

Json gain_json(const Gain& gain) {
  Json json = to_json(gain.elo);
  json.update({{"against", gain.against}, {"margin", to_json(gain.margin)}});
  return json;
}

Json runs_json(const RatedRuns& rated) {
  Json runs = Json::array();
  for (const RatedRun& run : rated.runs) {
    Json& entry = runs.emplace_back(Json{{"name", run.name},
                                         {"path", run.folder.root().string()},
                                         {"generations", Json::array()},
                                         {"lead", nullptr}});
    const std::map<int, Gain> gains = neighbour_gains(rated, run);
    for (const auto& [generation, name] : run.players) {
      entry["generations"].push_back(
          {{"generation", generation},
           {"name", name},
           {"gain", gains.contains(generation) ? gain_json(gains.at(generation)) : Json()}});
    }
    const std::optional<Trend> trend = trend_of(rated, run);
    entry["trend"] = trend ? Json(trend->words()) : Json();
    if (run.lead) entry["lead"] = to_json(*run.lead);
  }
  return runs;
}

Anchor chosen_anchor(const CommandLine& line) {
  return parse_anchor(line.text("anchor").value_or(""), "--anchor");
}

void show(const CommandLine& line, const Standings& standings, const Json& more = Json::object()) {
  warn_of_weaknesses(standings);
  if (!line.has("json")) return print_standings(standings);
  Json json = to_json(standings);
  json.update(more);
  print_json(json);
}

void rate_records(const CommandLine& line, const std::vector<Path>& paths) {
  for (const char* flag :
       {"player", "with", "games", "visits", "every", "report", "size", "rules", "komi"}) {
    if (line.has(flag))
      throw UsageError("--{} needs a run, and {} is none", flag, paths.front().string());
  }
  const Settings checked(line.settings(), {});
  const std::vector<GameResult> results = read_results(paths);
  if (results.empty())
    throw Error("there is no run, and no game with a result, in {}", paths.front().string());
  show(line, make_standings(results, {}, chosen_anchor(line)));
}

void require_one_size(const CommandLine& line, const std::vector<RunFolder>& runs, Shape shape) {
  for (const RunFolder& run : runs) {
    Settings own;
    load_run_settings(run, line, own);
    if (own.game.shape != shape) {
      throw UsageError("{} has the size {} and {} has {}; choose one with --size",
                       runs.front().root().string(), size_text(shape), run.root().string(),
                       size_text(own.game.shape));
    }
  }
}

std::vector<CompetitorHandle> make_references(const CommandLine& line, const Conditions& conditions,
                                              int visits) {
  GivenSettings common = line.settings();
  common.defaults.push_back({"play.visits", std::to_string(visits)});
  start_chosen_log(line);
  std::vector<CompetitorHandle> references = make_players(chosen_players(line), common, conditions);
  for (const CompetitorHandle& player : references) {
    if (generation_of(player->name))
      throw UsageError("the name '{}' is kept for a generation", player->name);
  }
  return references;
}

// Gives the number of games that it played.
int64_t play_missing_games(RatingPlan& plan) {
  if (plan.games_to_play() == 0) return 0;
  spdlog::info("Playing {} that the ratings lack", counted(plan.games_to_play(), "game"));
  catch_stop_signals();
  ProgressLine progress;
  const Stopwatch clock;
  int64_t played = 0;
  const bool complete = plan.play([&](int64_t so_far) {
    played = so_far;
    progress.update([&] { return games_progress(played, plan.games_to_play(), clock.seconds()); });
    return stop_requested();
  });
  if (!complete) spdlog::info("Stopped. The same command goes on.");
  return complete ? plan.games_to_play() : played;
}

void rate_runs(const CommandLine& line, const std::vector<RunFolder>& runs,
               const std::vector<Path>& record_paths) {
  Settings settings;
  load_run_settings(runs.front(), line, settings);
  require_one_size(line, runs, settings.game.shape);
  const EngineOptions engine = settings.engine.resolved();
  const Settings defaults;
  for (const char* key : {"match.handicap", "match.opening_moves", "match.clock", "match.increment",
                          "match.overtime"}) {
    if (settings.options.find(key).get() != defaults.options.find(key).get())
      throw UsageError("{} is for `keima match`, and does not apply to rating a run", key);
  }
  std::vector<std::string> read = {"engine",
                                   "game",
                                   "rating.games",
                                   "rating.visits",
                                   "match.reply_seconds",
                                   "match.jobs",
                                   "match.batch_size"};
  // Generations always search alike, so that all their games can be compared.
  if (line.has("player")) read.insert(read.end(), {"play", "search"});
  line.settings().require_keys_in(read);
  const MatchOptions& asked = settings.match;
  const Conditions conditions{
      settings.game,
      {.reply_seconds = asked.reply_seconds, .jobs = asked.jobs, .batch_size = asked.batch_size}};
  const Anchor anchor = chosen_anchor(line);
  const auto every = static_cast<int>(line.count("every", kMaxStride).value_or(0));
  const Path report = line.text("report").value_or(runs.size() == 1 ? runs.front().report().string()
                                                                    : "comparison.html");
  require_replaceable(report, line.has("force"), "a report of Keima's",
                      [&] { return is_report(report); });
  const int visits = settings.rating.visits_on(settings.game.shape.longer_side());
  const std::vector<CompetitorHandle> references = make_references(line, conditions, visits);
  std::vector<GameResult> records = read_results(record_paths);

  RatingGames games(runs, conditions, visits);
  RatingPlan plan(games, engine, settings.rating.games, every, references);
  // An anchor that the games to come will not supply is refused before them.
  const std::optional<int> anchor_generation =
      generation_of(anchor.name.substr(anchor.name.rfind('/') + 1));
  if (!anchor.name.empty() && !(anchor_generation && plan.rates(*anchor_generation)) &&
      std::ranges::find(references, anchor.name, &Competitor::name) == references.end()) {
    games.rate(records, anchor);
  }
  for (size_t run = 0; run < runs.size() && !references.empty(); ++run) {
    games.within(run).lock();
    games.within(run).enrol(references);
  }
  const int64_t played = play_missing_games(plan);
  const RatedRuns rated = games.rate(std::move(records), anchor);
  show(line, rated.standings,
       {{"played", played},
        {"complete", played == plan.games_to_play()},
        {"report", report.string()},
        {"runs", runs_json(rated)}});
  for (const RatedRun& run : rated.runs) {
    if (line.has("json")) break;
    if (const std::optional<Trend> trend = trend_of(rated, run))
      print_line((runs.size() > 1 ? run.name + ": " : "") + trend->sentence());
    if (run.lead) print_line(rated.lead_text(run) + ".");
  }
  if (runs.size() > 1) {
    spdlog::info(
        "These intervals cover the luck of the games, but not of training: two runs with the same "
        "settings can differ by over 100 Elo. To compare settings, use `keima compare`.");
  }
  ReportWriter().write(report, rated);
  spdlog::info("The charts are in {}", report.string());
}

// A folder of runs stands for those runs.
std::vector<Path> with_runs_listed(const std::vector<std::string>& operands) {
  std::vector<Path> paths;
  for (const std::string& operand : operands) {
    std::set<Path> runs;
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(operand, no_folder)) {
      if (RunFolder(entry).exists()) runs.insert(entry);
    }
    if (runs.empty() || RunFolder(operand).exists()) runs = {Path(operand)};
    paths.insert(paths.end(), runs.begin(), runs.end());
  }
  return paths;
}

void run_rate(const CommandLine& line) {
  std::vector<RunFolder> runs;
  std::vector<Path> record_paths;
  for (const Path& path : with_runs_listed(line.operands())) {
    const auto is_same = [&](const RunFolder& run) {
      return std::filesystem::equivalent(run.root(), path);
    };
    if (!RunFolder(path).exists()) {
      record_paths.emplace_back(path);
    } else if (std::ranges::none_of(runs, is_same)) {
      runs.emplace_back(path);
    }
  }
  runs.empty() ? rate_records(line, record_paths) : rate_runs(line, runs, record_paths);
}

}  // namespace

Command rate_command() {
  std::vector<Flag> flags = {
      anchor_flag("a run's first generation, or whoever has most games"),
      {"games", "N", "rating.games"},
      {"visits", "N", "rating.visits"},
      {"every", "N", "",
       "Rate every Nth generation (default: the least power of two that gives at most 50)"},
      {"size", "N", "game.size"},
      {"rules", "NAME", "game.rules"},
      {"komi", "K", "game.komi"},
      {"report", "FILE", "",
       "The page to write (default: the run's report.html, or comparison.html for several)"},
      force_flag(),
      json_flag()};
  std::ranges::copy(player_flags(), std::back_inserter(flags));
  return {
      "rate",
      "PATH...",
      "Rate the generations of runs, or the players in SGF files",
      "For runs it plays the games that are lacking, and draws the charts. Several runs, and any\n"
      "--player, share one scale. Size, rules and komi are the first run's unless given.\n\n"
      "  keima rate runs/9x9\n"
      "  keima rate runs/9x9 runs/wide --player rollout --with rollout:visits=1000\n"
      "  keima rate matches\n",
      with_engine_flags(std::move(flags)),
      run_rate};
}

}  // namespace keima
