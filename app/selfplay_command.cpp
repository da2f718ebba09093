#include <spdlog/spdlog.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>

#include "app/console.h"
#include "app/networks.h"
#include "app/run_settings.h"
#include "base/error.h"
#include "base/system.h"
#include "selfplay/shard_writer.h"
#include "selfplay/worker.h"
#include "train/checkpoint.h"
#include "train/latest_network.h"

namespace keima {
namespace {

constexpr double kRefreshSeconds = 1;

// `refresh` gives true once it has changed the settings. The games in progress are then dropped.
void play_games(const CommandLine& line, const RunSettings& settings, const Path& folder,
                const NetworkSource& source, const std::function<bool()>& refresh) {
  const int64_t games = line.count("games").value_or(std::numeric_limits<int64_t>::max());
  ShardWriter writer(folder);
  catch_stop_signals();
  const Stopwatch clock;
  const auto rate = [&](const SelfplayCounts& counts) {
    return static_cast<double>(counts.evaluations) / clock.seconds();
  };
  const auto summary = [&](const SelfplayCounts& counts) {
    return fmt::format("{} games, {} positions, {} evals/s", counts.games, counts.positions,
                       short_count(rate(counts)));
  };

  SelfplayCounts counts;
  ProgressLine progress;
  uint64_t seed = settings.engine.seed;
  for (bool has_changed = true; std::exchange(has_changed, false); seed = mix(seed)) {
    spdlog::info("Playing {0}x{0} games into {1}: {2}", settings.game.size, folder.string(),
                 describe(settings.engine));
    Worker worker(
        settings, settings.engine.threads, seed, source,
        [&](const GameRecord& game) { writer.write(game); }, games - counts.games);
    const auto totals = [&] {
      const SelfplayCounts own = worker.counts();
      return SelfplayCounts{counts.games + own.games, counts.positions + own.positions,
                            counts.evaluations + own.evaluations};
    };
    Stopwatch since_refresh;
    worker.run([&] {
      progress.update([&] { return summary(totals()); });
      writer.sync_when_due();
      if (since_refresh.seconds() >= kRefreshSeconds) {
        has_changed = refresh();
        since_refresh = {};
      }
      return has_changed || stop_requested();
    });
    counts = totals();
  }
  writer.sync();

  if (!line.has("json")) return print_line(summary(counts));
  print_line(nlohmann::ordered_json{{"games", counts.games},
                                    {"positions", counts.positions},
                                    {"evals", counts.evaluations},
                                    {"evals_per_second", std::round(rate(counts))}}
                 .dump());
}

// What a run asks of its workers, under their own flags.
class RunOrders {
 public:
  RunOrders(const RunFolder& run, const CommandLine& line) : run_(run), line_(line) {
    Settings asked;
    load_run_settings(run, line, asked);
    settings_.engine = asked.engine.resolved();
    take(asked);
  }

  const RunSettings& settings() const { return settings_; }

  // True if a resumed learner has changed how games are to be played.
  bool refresh() {
    try {
      Settings asked;
      load_run_settings(run_, line_, asked);
      return take(asked);
    } catch (const Error& error) {
      if (std::exchange(last_fault_, error.what()) != error.what())
        spdlog::warn("{}", error.what());
      return false;
    }
  }

 private:
  bool take(const Settings& asked) {
    std::string values;
    for (const Option& option : asked.options.all()) {
      const std::string section = option.key.substr(0, option.key.find('.'));
      if (section == "game" || section == "search" || section == "selfplay")
        values += option.get() + "\n";
    }
    static_cast<SelfplaySettings&>(settings_) = asked;
    return std::exchange(values_, values) != values;
  }

  const RunFolder& run_;
  const CommandLine& line_;
  RunSettings settings_;
  std::string values_;
  std::string last_fault_;
};

void work_for_run(const CommandLine& line, const RunFolder& run) {
  if (line.has("out") || line.has("net")) {
    throw UsageError("--run takes the run's network and folder, so --net and --out do not apply");
  }
  // A mistake is refused now, and not when the learner comes.
  Settings checked;
  line.apply(checked);
  checked.engine.resolved();
  line.count("games");
  if (!std::filesystem::exists(run.latest()))
    spdlog::info("Waiting for a learner to start in {}", run.root().string());
  while (!std::filesystem::exists(run.latest()))
    std::this_thread::sleep_for(std::chrono::milliseconds(200));

  if (line.has("seed"))
    spdlog::warn("workers with one --seed play the same games, which count once");
  RunOrders orders(run, line);
  LatestNetwork latest(run, orders.settings().engine);
  play_games(
      line, orders.settings(), run.games(), [&] { return latest.current(); },
      [&] {
        latest.refresh();
        return orders.refresh();
      });
}

void run_selfplay(const CommandLine& line) {
  if (line.has("run")) return work_for_run(line, RunFolder(line.required("run")));
  if (!line.has("out") || !line.count("games")) {
    throw UsageError("selfplay needs --out and --games, or --run");
  }
  Settings settings;
  line.apply(settings);
  settings.engine = settings.engine.resolved();
  const Model model = chosen_network(line);
  const NamedNetwork network{network_name(model), make_evaluator(model, settings.engine)};
  play_games(
      line, settings, line.required("out"), [&] { return NamedNetwork(network); },
      [] { return false; });
}

}  // namespace

Command selfplay_command() {
  return {"selfplay",
          "",
          "Play games and write their records",
          "With --run it waits for the run's learner, takes its settings and newest network, and\n"
          "plays until Ctrl-C or --games. Many workers can share a folder.\n\n"
          "  keima selfplay --out games --games 1000\n"
          "  keima selfplay --run runs/shared\n",
          with_engine_flags({{"out", "DIR", "", "The folder for the games"},
                             {"games", "N", "", "How many games to play"},
                             {"run", "DIR", "", "Play for this run"},
                             {"size", "N", "game.size"},
                             {"visits", "N", "selfplay.visits"},
                             {"rules", "NAME", "game.rules"},
                             net_flag(),
                             json_flag()}),
          run_selfplay};
}

}  // namespace keima
