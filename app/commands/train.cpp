#include <spdlog/spdlog.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/commands/labelling.h"
#include "app/commands/run_settings.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/config_file.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/random.h"
#include "base/text.h"
#include "net/format/network_file.h"
#include "train/foreign_files.h"
#include "train/learner/learner_choice.h"
#include "train/run/lineage.h"
#include "train/run/parent_window.h"
#include "train/run/rollback.h"
#include "train/run/run_start.h"
#include "train/run/teacher_source.h"
#include "train/training_loop.h"

namespace keima {
namespace {

enum class Source : uint8_t { selfplay, workers, fixed_set, teacher };

std::string load_text(const MachineLoad& load) {
  std::string text = "GPU";
  for (const double busy : load.gpu_busy)
    text += fmt::format(" {:.0f}%", 100 * std::min(busy, 1.0));
  if (load.learner_waiting < 0.01) return text + ", learner is behind";
  return text + fmt::format(", learner waits {:.0f}%", 100 * load.learner_waiting);
}

std::string rating_text(const Trend& trend, int generation) {
  const bool is_stale = trend.generation < 0.75 * generation;
  return fmt::format("Elo {:+} ({}{})", std::llround(trend.elo.elo), trend.words(),
                     is_stale ? fmt::format(" as of gen {}", trend.generation) : "");
}

// `rates` says whether the job plays rating games.
std::string progress_text(const TrainingProgress& progress, Source source, bool rates) {
  std::string text;
  if (std::isfinite(progress.seconds_left)) text = clock_text(progress.seconds_left) + " left, ";
  text += fmt::format("gen {}, ", progress.generation);
  const bool awaits_rating = rates && !progress.rating;
  if (progress.rating) text += rating_text(*progress.rating, progress.generation) + ", ";
  if (awaits_rating) text += "not rated yet, ";
  // With no result to show yet, it shows how near the next generation is.
  const bool shows_intake = source != Source::fixed_set && progress.lacks_rows &&
                            !progress.rating && (awaits_rating || !progress.loss);
  if (shows_intake) {
    text += fmt::format("{}, {}/{} rows", counted(progress.new_games, "new game"),
                        short_count(static_cast<double>(progress.new_rows)),
                        short_count(progress.generation_rows));
  } else {
    text += fmt::format("{} games", progress.games);
  }
  if (progress.load) text += ", " + load_text(*progress.load);
  if (progress.loss && !shows_intake) text += fmt::format(", loss {:.2f}", *progress.loss);
  if (source == Source::selfplay || source == Source::teacher)
    text += ", " + short_count(progress.evals_per_second) + " evals/s";
  if (!progress.loss) return source == Source::workers ? text + ", waiting for games" : text;
  if (shows_intake || awaits_rating) return text;
  return text + ", " + short_count(progress.samples_per_second) + " samples/s";
}

// keima.cluster reads this, to tell when its workers are ahead of the learner.
nlohmann::ordered_json intake_json(const TrainingProgress& progress) {
  return {{"intake",
           {{"waiting", progress.lacks_rows},
            {"games", progress.games},
            {"rows", progress.rows},
            {"generation_rows", progress.generation_rows}}}};
}

std::string limit_text(const JobClock& job) {
  const bool is_timed = job.seconds_left() != kNoLimit;
  const std::string time = is_timed ? clock_text(std::min(job.seconds_left(), 1e12)) : "";
  const std::string generations = fmt::format("{} more", job.generations_left());
  if (job.generations_left() == kNoLimit) return is_timed ? "for " + time : "until stopped";
  return "for " + (is_timed ? generations + " or " + time : generations);
}

bool gives_a_limit(const CommandLine& line) {
  Settings given;
  line.settings().apply_values(given.options);
  return given.options.was_set("train.minutes") || given.options.was_set("train.generations");
}

// A run needs its parent only to begin, so the command still resumes once that has been deleted.
std::optional<Model> parent_network(const CommandLine& line, const RunFolder& run) {
  const std::optional<std::string> name = line.text("from");
  if (!name) return std::nullopt;
  if (!is_built_in_network(*name) && !std::filesystem::exists(*name) && holds_run(run)) {
    const std::optional<Checkpoint> stored = load_checkpoint(run);
    if (stored && parent_name(stored->network)) {
      spdlog::warn("there is no {}, but the run has begun and no longer needs it", *name);
      return std::nullopt;
    }
  }
  if (*name == kDefaultNetwork && holds_run(run)) {
    const std::optional<Checkpoint> stored = load_checkpoint(run);
    if (stored && was_default_network(parent_name(stored->network).value_or(""))) {
      spdlog::info("The run began from an earlier default network, and goes on as it is.");
      return std::nullopt;
    }
  }
  return named_network(*name);
}

// Those in the run's way, if --force allows any.
std::vector<Path> files_to_replace(const CommandLine& line, const RunFolder& run) {
  std::vector<Path> files = foreign_files(run);
  if (!files.empty() && !line.has("force")) refuse_foreign_files(run, files);
  return files;
}

// Nothing if the job only has to resume.
std::optional<RollbackRequest> due_rollback(const CommandLine& line, const RunFolder& run,
                                            const Settings& asked) {
  if (!line.has("rollback")) return std::nullopt;
  const int generation = parse_number<int>(line.required("rollback")).value_or(-1);
  if (generation < 0) {
    throw UsageError("--rollback must be a generation's number, not '{}'",
                     line.required("rollback"));
  }
  if (!holds_run(run)) throw UsageError("{} holds no run to roll back", run.root().string());
  const RollbackRequest request{generation, line.has("force"),
                                hash_text(config_text(asked.options))};
  return is_rollback_due(run, request) ? std::optional(request) : std::nullopt;
}

// Writes nothing.
Checkpoint find_start(const CommandLine& line, const RunFolder& run, const RunSettings& settings,
                      const std::optional<Model>& parent,
                      const std::optional<RollbackRequest>& rollback) {
  std::optional<Checkpoint> stored;
  if (holds_run(run))
    stored = rollback ? rollback_point(run, rollback->generation) : load_checkpoint(run);
  Checkpoint start = starting_point(run, settings, std::move(stored), parent);
  require_reachable_network(run, line, settings, start.network);
  return start;
}

// Clears the way for a job from `start`. The caller must hold the lock.
void prepare_folder(const CommandLine& line, const RunFolder& run, const RunSettings& settings,
                    const Checkpoint& start, const std::optional<Model>& parent) {
  const bool is_new = !holds_run(run);
  if (is_new && parent && !line.has("games") && settings.distil.teacher.empty() &&
      std::filesystem::exists(line.required("from")))
    inherit_window(run, settings, line.required("from"), *parent);
  if (is_new) return;
  Settings stored;
  const bool has_config = std::filesystem::exists(run.config());
  if (has_config) load_config(run.config(), stored.options);
  // Without its settings, a run may have been gated for all that is known.
  require_one_line(run, start,
                   !has_config || stored.train.gate_games > 0 || settings.train.gate_games > 0);
  if (!has_config)
    spdlog::warn("the run has no config.toml, so the settings are yours or the defaults");
  if (line.has("rollback")) {
    spdlog::info("The job that went back to generation {} is unfinished, so it resumes.",
                 line.required("rollback"));
  }
}

void require_keys_read(const CommandLine& line, const RunSettings& settings, Source source) {
  // `rate` reads a run's match settings, and rating and gating games take self-play's batch size.
  std::vector<std::string> read = {
      "engine", "game", "net", "train", "rating", "match", "selfplay.batch_size"};
  read.emplace_back(source == Source::teacher ? "distil" : "distil.teacher");
  if (source == Source::selfplay || source == Source::workers)
    read.insert(read.end(), {"search", "selfplay"});
  if (settings.train.gate_games > 0) read.insert(read.end(), {"search", "selfplay.visits"});
  line.settings().require_keys_in(read);
  if (source != Source::fixed_set) return;
  Settings given;
  line.settings().apply_values(given.options);
  for (const char* key : {"train.window_min_rows", "train.prune_games"}) {
    if (given.options.was_set(key)) throw UsageError("{} has no effect on a fixed set", key);
  }
}

std::string design_text(const Model& network) {
  const std::optional<NetworkSize> size = growable_size(network);
  if (!size) return counted(network.parameter_count(), "parameter");
  return counted(size->blocks, "block") + " of " + counted(size->channels, "channel");
}

// Absolute, so that it can be pasted into a Go client.
std::string play_command(const RunFolder& run, const GameSpec& game) {
  const Path network = std::filesystem::absolute(run.latest()).lexically_normal();
  return fmt::format("{} gtp --net {}{}", shell_quote(executable_path().string()),
                     shell_quote(network.string()),
                     game.variant() != nullptr ? " --rules " + game.rules : "");
}

void train(const CommandLine& line, const RunFolder& folder, Source source) {
  Settings asked;
  const std::vector<std::string> game_names = line.all("games");
  load_run_settings(folder, line, asked, game_names);
  if (!asked.distil.teacher.empty()) {
    if (source == Source::selfplay) {
      throw UsageError(
          "`train` has no teacher, but distil.teacher is set. Go on with `keima learn --run {0}`, "
          "or start self-play with `keima train --run NEW --from {0}`",
          folder.root().string());
    }
    for (const char* flag : {"rules", "komi"}) {
      if (line.has(flag)) throw UsageError("--{} has no effect on a teacher's games", flag);
    }
    source = Source::teacher;
  }
  require_keys_read(line, asked, source);
  asked.require_playable_rules();
  if (!asked.options.was_set("net.encoder")) asked.fit_encoder_to_rules();
  RunSettings settings = static_cast<const RunSettings&>(asked);
  require_same_game(folder, settings.game);
  if (source == Source::teacher) require_student(folder);
  settings.engine = resolved_without_fallback(settings.engine);
  require_learner_device(settings.engine);

  // All that can be refused without the lock is, so that a mistake leaves no folder behind.
  const std::optional<Model> parent = parent_network(line, folder);
  const std::vector<Path> replaced = files_to_replace(line, folder);
  const std::vector<Path> games(game_names.begin(), game_names.end());
  std::optional<Model> teacher;
  std::optional<std::vector<GivenGame>> to_relabel;
  if (source == Source::teacher) teacher = load_teacher(settings);
  if (teacher && !games.empty()) to_relabel = games_to_relabel(games);
  std::unique_ptr<DataSource> data;
  if (parent || source == Source::fixed_set || line.has("rollback") || !folder.exists()) {
    const Model network =
        find_start(line, folder, settings, parent, due_rollback(line, folder, asked)).network;
    if (source == Source::fixed_set) data = make_fixed_source(games, settings, network);
  }
  const LearnerLock lock(folder);
  const RunFolder run = folder.tied_to(folder.lock());
  set_foreign_files_aside(run, replaced);
  const std::optional<RollbackRequest> rollback = due_rollback(line, run, asked);
  Checkpoint start = find_start(line, run, settings, parent, rollback);
  if (rollback) {
    roll_back_run(run, start);
    start.rollback = rollback->name();
  } else {
    prepare_folder(line, run, settings, start, parent);
  }
  if (gives_a_limit(line)) start.job = {};
  const RunTotals at_start = read_totals(start.network);
  if (source != Source::fixed_set && at_start.generation > 0 && start.network.metadata.fixed_set) {
    if (!to_relabel) {
      spdlog::warn("this run learnt from a fixed set; without --games it goes on {}",
                   teacher                      ? "with positions that it makes"
                   : source == Source::selfplay ? "by self-play"
                                                : "with workers' games, or with --teacher");
    }
    leave_fixed_set(settings, start.network);
  }
  if (source == Source::selfplay) data = make_selfplay_source(run, settings, start.network);
  if (source == Source::workers) data = make_worker_source(run, settings, start.network);
  if (teacher)
    data = make_teacher_source(run, settings, start.network, *teacher, std::move(to_relabel));
  teacher.reset();
  const std::string first_size = design_text(start.network);

  ProgressLine progress_line;
  TrainingObserver observer;
  bool is_stop_announced = false;
  observer.should_stop = [&] {
    run.require_same_folder_at_times();
    // Measuring the last generation can take some seconds.
    if (stop_requested() && !std::exchange(is_stop_announced, true))
      spdlog::info("Stopping, and saving the run.");
    return stop_requested();
  };
  nlohmann::ordered_json intake;
  observer.on_progress = [&](const TrainingProgress& progress) {
    progress_line.update(
        [&] { return progress_text(progress, source, settings.rating.share > 0); });
    if (!line.has("intake")) return;
    const nlohmann::ordered_json before = std::exchange(intake, intake_json(progress));
    if (intake != before) print_json(intake);
  };
  std::optional<Losses> held_out;
  observer.on_generation = [&](const GenerationMetrics& metrics) {
    if (source == Source::fixed_set) held_out = metrics.fresh;
    const nlohmann::ordered_json json = to_json(metrics);
    spdlog::debug("{}", json.dump());
    if (line.has("json")) print_json(json);
  };
  TrainingLoop loop(run, settings, std::move(start), std::move(data), observer);

  const bool resumed = std::filesystem::exists(run.latest());
  // Until here nothing is written, so Ctrl-C may simply end the process.
  catch_stop_signals();
  log_to_file(run.log());
  store_run_settings(run, asked, settings.engine, at_start.generation);
  spdlog::info("{} {} at generation {}, {}: {}, {}", resumed ? "Resuming" : "Starting",
               run.root().string(), at_start.generation, limit_text(loop.clock()), first_size,
               describe(settings.engine));
  const RunTotals totals = loop.run();
  const std::string new_games =
      at_start.games > 0 ? fmt::format(" ({} new)", totals.games - at_start.games) : "";
  spdlog::info("{} at generation {}, with {} games{} and {} of training. Peak memory: {} MB.",
               stop_requested() ? "Stopped and saved" : "Finished", totals.generation, totals.games,
               new_games, clock_text(totals.seconds), peak_memory_bytes() >> 20);
  const bool ran_out_of_time = !stop_requested() && loop.clock().generations_left() > 0;
  const bool makes_rows = source == Source::selfplay || source == Source::teacher;
  if (makes_rows && ran_out_of_time && totals.generation == at_start.generation) {
    spdlog::info(
        "The time ran out before there were enough games to train on. All of them are saved{}, so "
        "run this again to go on.",
        games.empty() ? ", the unfinished ones too" : "");
  }
  if (held_out) {
    spdlog::info("On the games held out, its loss is {:.3f}, and it predicts {:.1f}% of the moves.",
                 held_out->total, 100 * held_out->accuracy);
  }
  if (const std::optional<Trend> rating = loop.rating().trend()) {
    const EloEstimate& elo = rating->elo;
    spdlog::info(
        "Generation {} is rated {} Elo ({} to {}) against the first. Rating took {:.1f} seconds.",
        rating->generation, std::llround(elo.elo), std::llround(elo.low()),
        std::llround(elo.high()), loop.rating().seconds_spent());
    spdlog::info("{}", rating->sentence());
  } else if (totals.generation > 0) {
    spdlog::info("It is not rated yet. Rate it with: {} rate {}",
                 shell_quote(executable_path().string()), shell_quote(run.root().string()));
  }
  if (loop.selfplay_generation() != totals.generation) {
    spdlog::info("The network to play is generation {}, as no later one has passed the gate.",
                 loop.selfplay_generation());
  }
  spdlog::info("The charts are in {}", run.report().string());
  spdlog::info("Play it in a browser: {} serve --run {}", shell_quote(executable_path().string()),
               shell_quote(run.root().string()));
  const std::string command = play_command(run, settings.game);
  if (line.has("json")) return spdlog::info("Play it with: {}", command);
  print_line("Play it with: " + command);
}

void run_train(const CommandLine& line) {
  train(line, line.has("run") ? RunFolder(line.required("run")) : default_run(line),
        Source::selfplay);
}

void run_learn(const CommandLine& line) {
  train(line, RunFolder(line.required("run")),
        line.has("games") ? Source::fixed_set : Source::workers);
}

std::vector<Flag> with_training_flags(std::vector<Flag> flags) {
  flags.insert(
      flags.end(),
      {{"from", "NET", "", "Start a new run from this network or run, or `default`"},
       {"rollback", "N", "", "Go back to generation N first, and set the later ones aside"},
       {"minutes", "M", "train.minutes"},
       {"generations", "N", "train.generations"},
       {"size", "N", "game.size"},
       {"rules", "NAME", "game.rules"},
       {"komi", "K", "game.komi"},
       force_flag(),
       json_flag()});
  return with_engine_flags(std::move(flags));
}

}  // namespace

Command train_command() {
  return {"train",
          "",
          "Train a network by self-play, from zero or from where a run stopped",
          "A folder that holds a run is resumed, with its own settings under those given here.\n"
          "Ctrl-C saves and exits.\n\n"
          "  keima train\n"
          "  keima train --from default --size 13 --minutes 60\n"
          "  keima train --run runs/big --config 19x19-gpu --minutes 600\n",
          with_training_flags(
              {{"run", "DIR", "", "The run's folder (default: runs/9x9, by size and rules)"}}),
          run_train};
}

Command learn_command() {
  return {
      "learn",
      "",
      "Train on a teacher's labels, on separate workers' games, or on a fixed set",
      "It publishes a first network, and then learns from what `keima selfplay --run DIR`\n"
      "writes. With --teacher it distils that network, on positions that it makes or on those of\n"
      "--games. Ctrl-C saves and exits.\n\n"
      "  keima learn --run runs/student --teacher strong.bin.gz --minutes 60\n"
      "  keima learn --run runs/shared --minutes 60\n"
      "  keima learn --run runs/wide --games runs/9x9/games --set net.channels=64\n"
      "  keima learn --run runs/human --games my-sgf-files --size 19\n",
      with_training_flags(
          {{"run", "DIR", "", "The run's folder"},
           teacher_flag(),
           repeatable({"games", "PATH", "", "Train on these game records or SGF files instead"}),
           {"intake", "", "", "Internal: keima.cluster paces its workers by this. It may change"}}),
      run_learn};
}

}  // namespace keima
