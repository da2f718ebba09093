#include <spdlog/spdlog.h>

#include <chrono>
#include <thread>
#include <utility>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/commands/labelling.h"
#include "app/commands/run_settings.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "app/output/worker_summary.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"
#include "core/notation.h"
#include "net/eval/gpu_engine.h"
#include "net/format/tensor_file.h"
#include "selfplay/recording_worker.h"
#include "train/run/checkpoint.h"
#include "train/run/data_source.h"
#include "train/run/latest_network.h"

namespace keima {
namespace {

constexpr double kRefreshSeconds = 1;

// The values of the settings that decide how games are played.
std::string playing_settings(const Settings& settings) {
  std::string values;
  for (const Option& option : settings.options.all()) {
    const std::string section = option.key.substr(0, option.key.find('.'));
    const bool leaves_play_alone =
        option.key == "selfplay.batch_size" || option.key == "selfplay.save_seconds";
    if ((section == "game" || section == "search" || section == "selfplay") && !leaves_play_alone)
      values += option.get() + "\n";
  }
  return values;
}

int gpu_games(const RunSettings& settings, const NamedNetwork& network) {
  return games_to_fill(settings.engine, *network.evaluator, settings.game.shape);
}

// `fitted` gives the settings with the number of games that suits the device and the network now.
// `refresh` gives true once it has changed the settings in another way.
void play_games(const CommandLine& line, const RunSettings& settings, const GameFolders& folders,
                const NetworkSource& source, const std::function<SelfplaySettings()>& fitted,
                const std::function<bool()>& refresh) {
  const int64_t games = line.count("games").value_or(std::numeric_limits<int64_t>::max());
  make_folder(folders.shards);
  catch_stop_signals();
  const WorkerSummary summary("position");

  SelfplayCounts counts;
  ProgressLine progress;
  uint64_t seed = settings.engine.seed;
  for (bool has_changed = true; std::exchange(has_changed, false); seed = mix(seed)) {
    spdlog::info("Playing {} games into {}: {}", shape_text(settings.game.shape),
                 folders.shards.string(), describe(settings.engine));
    RecordingWorker worker(
        folders, fitted(), settings.engine.threads, seed, source, [](const GameRecord&) {},
        games - counts.games);
    const auto totals = [&] {
      const SelfplayCounts own = worker.counts();
      return SelfplayCounts{counts.games + own.games, counts.positions + own.positions,
                            counts.evaluations + own.evaluations};
    };
    Stopwatch since_refresh;
    worker.run([&] {
      progress.update([&] { return summary.text(totals()); });
      if (since_refresh.seconds() >= kRefreshSeconds) {
        has_changed = refresh();
        worker.set_batch_size(fitted().games_per_batch());
        since_refresh = {};
      }
      return has_changed || stop_requested();
    });
    counts = totals();
    const int64_t saved = worker.save();
    if (saved > 0 && !has_changed)
      spdlog::info("Saved {} for the next start", counted(saved, "unfinished game"));
  }

  summary.print(counts, line.has("json"));
}

void require_keys_used(const CommandLine& line, bool has_teacher) {
  if (!has_teacher)
    return line.settings().require_keys_in({"engine", "game", "search", "selfplay"});
  line.settings().require_keys_in({"engine", "game.size", "distil"});
  for (const std::string flag : {"visits", "rules", "komi"}) {
    if (line.has(flag)) throw UsageError("--{} has no effect on a teacher's games", flag);
  }
}

// What a run asks of its workers, under their own flags.
class RunOrders {
 public:
  RunOrders(const RunFolder& run, const CommandLine& line) : run_(run), line_(line) {
    Settings asked;
    load_run_settings(run, line, asked);
    require_same_game(run, asked.game);
    if (!asked.distil.teacher.empty()) require_student(run);
    settings_.engine = resolved_without_fallback(asked.engine);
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
    const std::string values = fmt::format("{}{} {}", playing_settings(asked),
                                           asked.selfplay.batch_size, asked.selfplay.save_seconds);
    static_cast<SelfplaySettings&>(settings_) = asked;
    settings_.train.window = asked.train.window;
    settings_.distil = asked.distil;
    return std::exchange(values_, values) != values;
  }

  const RunFolder& run_;
  const CommandLine& line_;
  RunSettings settings_;
  std::string values_;
  std::string last_fault_;
};

void work_for_run(const CommandLine& line, const RunFolder& folder) {
  if (line.has("out") || line.has("net")) {
    throw UsageError("--run takes the run's network and folder, so --net and --out do not apply");
  }
  // A mistake is refused now, and not when the learner comes.
  Settings checked(line.settings());
  resolved_without_fallback(checked.engine);
  line.count("games");
  if (!std::filesystem::exists(folder.latest()))
    spdlog::info("Waiting for a learner to start in {}", folder.root().string());
  while (!std::filesystem::exists(folder.latest()))
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  make_folder(folder.games());
  const RunFolder run = folder.tied_to(folder.games());

  if (line.has("seed"))
    spdlog::warn("workers with one --seed play the same games, which count once");
  RunOrders orders(run, line);
  const RunSettings& settings = orders.settings();
  require_keys_used(line, !settings.distil.teacher.empty());
  LatestNetwork latest(run, settings.engine);
  if (!settings.distil.teacher.empty()) {
    return label_games(
        line, settings, game_folders(run), [&] { return latest.current(); },
        [&] { return latest.is_trained(); },
        [&] {
          run.require_same_folder();
          latest.refresh();
        });
  }
  play_games(
      line, settings, game_folders(run), [&] { return latest.current(); },
      [&] {
        return settings.for_selfplay(gpu_games(settings, latest.current()), latest.run_rows());
      },
      [&] {
        run.require_same_folder();
        latest.refresh();
        return orders.refresh();
      });
}

void run_selfplay(const CommandLine& line) {
  Settings settings;
  load_distil_preset(line, {}, settings);
  line.settings().apply(settings.options);
  const bool labels = !settings.distil.teacher.empty();
  if (line.has("run")) {
    line.settings().require_keys_in({"engine", "game", "search", "selfplay", "distil"});
    return work_for_run(line, RunFolder(line.required("run")));
  }
  require_keys_used(line, labels);
  if (labels) pin_teacher(settings);
  if (!line.has("out") || !line.count("games")) {
    throw UsageError("selfplay needs --out and --games, or --run");
  }
  settings.engine = resolved_without_fallback(settings.engine);
  Model model = chosen_network(line);
  // It only makes positions, so its weakness on other boards deserves no warning.
  if (labels) model.metadata.selfplay.reset();
  const NamedNetwork network{network_name(model), make_evaluator(model, settings.engine)};
  const Path out = line.required("out");
  if (labels) {
    return label_games(
        line, settings, {out, out, ""}, [&] { return NamedNetwork(network); }, [] { return true; },
        [] {});
  }
  // Only the same network, under the same settings, goes on with a game.
  const std::string prefix =
      fmt::format("{:016x}", hash_text(checksum(model.tensors) + playing_settings(settings)));
  play_games(
      line, settings, {out, out, prefix}, [&] { return NamedNetwork(network); },
      [&] { return settings.on_device(settings.engine.on_gpu(), gpu_games(settings, network)); },
      [] { return false; });
}

}  // namespace

Command selfplay_command() {
  return {"selfplay",
          "",
          "Play games and write their records",
          "With --run it waits for the run's learner, takes its settings and newest network, and\n"
          "plays until Ctrl-C or --games. Many workers can share a folder. Unfinished games are\n"
          "saved, and go on at the next start. With a teacher, it labels positions for\n"
          "distillation instead, and --net plays the moves between them.\n\n"
          "  keima selfplay --out games --games 1000\n"
          "  keima selfplay --run runs/shared\n"
          "  keima selfplay --teacher strong.bin.gz --out labels --games 1000\n",
          with_engine_flags({{"out", "DIR", "", "The folder for the games"},
                             {"games", "N", "", "How many games to play"},
                             {"run", "DIR", "", "Play for this run"},
                             {"size", "N", "game.size"},
                             {"visits", "N", "selfplay.visits"},
                             {"rules", "NAME", "game.rules"},
                             {"komi", "K", "game.komi"},
                             teacher_flag(),
                             net_flag(),
                             json_flag()}),
          run_selfplay};
}

}  // namespace keima
