#include <spdlog/spdlog.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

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

void play_games(const CommandLine& line, const Settings& settings, const Path& folder,
                const NetworkSource& source, const std::function<void()>& refresh) {
  const int64_t games = line.count("games").value_or(std::numeric_limits<int64_t>::max());
  ShardWriter writer(folder);
  Worker worker(
      settings, settings.engine.threads, settings.engine.seed, source,
      [&](const GameRecord& game) { writer.write(game); }, games);
  catch_stop_signals();
  spdlog::info("Playing {0}x{0} games into {1}: {2}", settings.game.size, folder.string(),
               describe(settings.engine));

  const Stopwatch clock;
  const auto rate = [&] {
    return static_cast<double>(worker.counts().evaluations) / clock.seconds();
  };
  const auto summary = [&] {
    return fmt::format("{} games, {} positions, {} evals/s", worker.counts().games,
                       worker.counts().positions, short_count(rate()));
  };
  ProgressLine progress;
  Stopwatch since_refresh;
  worker.run([&] {
    progress.update(summary);
    writer.sync_when_due();
    if (since_refresh.seconds() >= kRefreshSeconds) {
      refresh();
      since_refresh = {};
    }
    return stop_requested();
  });
  writer.sync();

  if (!line.has("json")) return print_line(summary());
  const SelfplayCounts counts = worker.counts();
  print_line(nlohmann::ordered_json{{"games", counts.games},
                                    {"positions", counts.positions},
                                    {"evals", counts.evaluations},
                                    {"evals_per_second", std::round(rate())}}
                 .dump());
}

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

  Settings settings;
  load_run_settings(run, line, settings);
  settings.engine = settings.engine.resolved();
  LatestNetwork latest(run, settings.engine);
  play_games(
      line, settings, run.games(), [&] { return latest.current(); }, [&] { latest.refresh(); });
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
  play_games(line, settings, line.required("out"), [&] { return NamedNetwork(network); }, [] {});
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
