#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "api/match_request.h"
#include "api/players.h"
#include "app/commands/commands.h"
#include "app/compare/comparison_folder.h"
#include "app/compare/comparison_page.h"
#include "app/compare/trial_matches.h"
#include "app/compare/trial_training.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/os/replacing.h"
#include "base/os/system.h"
#include "base/text.h"
#include "core/notation.h"

namespace keima {
namespace {

constexpr int kDefaultSeeds = 3;
constexpr int kMostSeeds = 1000;
constexpr int kDefaultTrialGames = 100;
constexpr int kDefaultTrialVisits = 16;

std::vector<int64_t> chosen_seeds(const CommandLine& line, const EngineOptions& engine) {
  std::vector<int64_t> seeds(line.count("seeds", kMostSeeds).value_or(kDefaultSeeds));
  if (seeds.size() < 2)
    throw UsageError("--seeds must be at least 2, since one run shows nothing of their spread");
  if (engine.seed < 0 || engine.seed > std::numeric_limits<int>::max())
    throw UsageError("--seed must be from 0 to {}", std::numeric_limits<int>::max());
  std::iota(seeds.begin(), seeds.end(), engine.seed);
  return seeds;
}

// The first trial's game, but for what the comparison's own settings say.
Conditions rating_conditions(const Settings& settings, const TrialSetup& first) {
  Conditions conditions = {first.game, settings.match};
  if (settings.options.was_set("game.size")) conditions.game.shape = settings.game.shape;
  if (settings.options.was_set("game.rules")) conditions.game.rules = settings.game.rules;
  if (settings.options.was_set("game.komi")) conditions.game.komi = settings.game.komi;
  return conditions;
}

std::string method_text(const Comparison& comparison, const Settings& settings,
                        const Conditions& conditions) {
  std::vector<std::string> opponents;
  for (const PairScore& pair : comparison.scores.front().front()) opponents.push_back(pair.b);
  return fmt::format(
      "Each trial was trained on {} seeds for {} each. With {} a move, each run played {} on {}, "
      "under {} rules with komi {}, against each of these: {}.",
      comparison.runs.front().size(), clock_text(60 * settings.train.minutes),
      counted(static_cast<int64_t>(settings.play.visits), "visit"),
      counted(comparison.scores.front().front().front().games(), "game"),
      shape_text(conditions.game.shape), conditions.game.rules, conditions.game.komi,
      fmt::join(opponents, ", "));
}

void show_comparison(const CommandLine& line, const Comparison& comparison, const Path& page) {
  write_file(page, comparison_html(comparison));
  if (line.has("json")) {
    nlohmann::ordered_json json = to_json(comparison);
    json.update({{"complete", true}, {"report", page.string()}});
    return print_json(json);
  }
  print_line(comparison.method + "\n");
  print_table(scores_table(comparison));
  print_table(ratings_table(comparison));
  print_line("The 95% intervals include the spread between seeds.");
  for (const std::string& verdict : verdicts(comparison)) print_line(verdict);
  spdlog::info("The chart and the settings that differ are in {}", page.string());
}

void run_compare(const CommandLine& line) {
  const Settings settings(
      line.settings(),
      {"engine", "game", "net", "search", "selfplay", "train", "rating", "play.visits",
       "match.opening_moves", "match.reply_seconds", "match.jobs", "match.batch_size"});
  const double minutes = settings.train.minutes;
  if (minutes == 0 || minutes == kNoLimit || settings.play.visits == kNoLimit)
    throw UsageError("--minutes and --visits must be more than 0, and not inf");
  const std::vector<TrialSetup> trials = chosen_trials(line);
  const std::vector<int64_t> seeds = chosen_seeds(line, settings.engine);
  ComparisonFolder folder(line.required("out"), trials);
  require_replaceable(folder.report(), line.has("force"), "a comparison of Keima's",
                      [&] { return is_comparison_page(folder.report()); });
  start_chosen_log(line);
  const TrialMatches matches(folder, rating_conditions(settings, trials.front()), line.settings(),
                             chosen_players(line),
                             line.count("games", kMaxMatchGames).value_or(kDefaultTrialGames));

  folder.open();
  catch_stop_signals();
  std::optional<Comparison> comparison;
  if (train_trials(folder, trials, seeds, minutes)) comparison = matches.play(trials, seeds);
  if (!comparison) {
    spdlog::info("Stopped. The same command goes on.");
    if (line.has("json")) print_json({{"trials", nlohmann::json::array()}, {"complete", false}});
    return;
  }
  comparison->method = method_text(*comparison, settings, matches.conditions());
  show_comparison(line, *comparison, folder.report());
}

}  // namespace

Command compare_command() {
  std::vector<Flag> flags = {
      repeatable({"try", "NAME=FLAGS", "",
                  "A trial, with its flags for `train`. Repeat it. Gains are over the first"}),
      {"out", "DIR", "", "The folder for the runs, games and page. A comparison in it is resumed"},
      {"seeds", "N", "", fmt::format("Runs of each trial, from 2 (default {})", kDefaultSeeds)},
      {"minutes", "M", "train.minutes",
       fmt::format("How long each run trains (default {})", TrainOptions().minutes)},
      {"games", "N", "",
       fmt::format("Games for each run and opponent (default {})", kDefaultTrialGames)},
      with_default({"visits", "N", "play.visits"}, std::to_string(kDefaultTrialVisits)),
      {"size", "N", "game.size"},
      {"rules", "NAME", "game.rules"},
      {"komi", "K", "game.komi"},
      force_flag(),
      json_flag()};
  std::ranges::copy(player_flags(), std::back_inserter(flags));
  flags = with_engine_flags(std::move(flags));
  Flag& seed = *std::ranges::find(flags, "seed", &Flag::name);
  seed.help = "The first run's seed, from which the others count up (default 1)";
  seed.own_default = "1";
  return {
      "compare",
      "",
      "Train several settings for equal time, and say which is stronger",
      "Each trial is trained on several seeds, and every run meets the same opponents. Unless\n"
      "you name them with --player, they are the built-in network at 1 visit and the first run.\n"
      "Settings outside --try apply to every trial. Ctrl-C saves and exits.\n\n"
      "  keima compare --try usual --try 'adamw=--set train.optimiser=adamw' \\\n"
      "    --seeds 3 --minutes 2 --out trials\n",
      std::move(flags),
      run_compare};
}

}  // namespace keima
