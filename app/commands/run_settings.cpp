#include "app/commands/run_settings.h"

#include <fmt/chrono.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>

#include "api/networks.h"
#include "api/settings.h"
#include "base/config_file.h"
#include "base/error.h"
#include "base/text.h"
#include "core/notation.h"
#include "net/features/codec.h"
#include "net/format/network_file.h"
#include "selfplay/shard_reader.h"
#include "train/run/checkpoint.h"
#include "train/run/run_start.h"
#include "train/run/stages.h"

namespace keima {
namespace {

// A limit that a layer asks for replaces the other, which would else cut the job short.
void apply_layer(const std::function<void(Settings&)>& layer, Settings& settings) {
  layer(settings);
  Settings alone;
  layer(alone);
  const bool minutes = alone.options.was_set("train.minutes");
  const bool generations = alone.options.was_set("train.generations");
  if (minutes && !generations) settings.train.generations = kNoLimit;
  if (generations && !minutes) settings.train.minutes = kNoLimit;
}

bool holds_labels(const Path& games) {
  if (!std::filesystem::exists(games)) return false;
  const std::vector<GameRecord> sample = sample_games(games, 1);
  return !sample.empty() && !sample.front().labels.empty();
}

// Releases that did not yet note when a job began stored these two defaults as numbers, which
// would now count as choices.
void migrate_stored_defaults(const RunFolder& run, Settings& settings) {
  const std::string text = read_file(run.config(), std::numeric_limits<int>::max());
  // Releases that had no first contact stored these two defaults in this form.
  if (text.find("\nmax_batch = 256\ncuda_graphs = false\n") != std::string::npos) {
    settings.engine.max_batch = 0;
    settings.engine.cuda_graphs = "auto";
  }
  if (text.find("\nstarted = ") != std::string::npos) return;
  if (settings.selfplay.batch_size == 16) settings.selfplay.batch_size = 0;
  if (settings.rating.visits == 8) settings.rating.visits = 0;
}

void log_changes(const RunFolder& run, const Settings& settings) {
  Settings stored;
  load_config(run.config(), stored.options);
  for (const Option& option : settings.options.all()) {
    const std::string before = stored.options.find(option.key).get();
    const bool of_one_job = option.key.starts_with("engine.") || option.key == "train.minutes" ||
                            option.key == "train.generations";
    if (before != option.get() && !of_one_job) {
      spdlog::info("{} changes from {} to {}", option.key, before, option.get());
    }
  }
}

// A file of the user's is kept under a name that no other has.
void keep_original_config(const RunFolder& run) {
  Path original = run.root() / "config.original.toml";
  for (int number = 2; std::filesystem::exists(original); ++number)
    original = run.root() / fmt::format("config.original.{}.toml", number);
  std::filesystem::copy_file(run.config(), original);
}

Path next_job_file(const RunFolder& run) {
  int last = 0;
  for (const auto& entry : std::filesystem::directory_iterator(run.jobs()))
    last = std::max(last, parse_number<int>(entry.path().stem().string()).value_or(0));
  return run.jobs() / fmt::format("{:04}.toml", int64_t{last} + 1);
}

// Those that the run was last trained under.
std::optional<std::string> stored_rules(const RunFolder& run) {
  if (!std::filesystem::exists(run.config()) || !is_written_by_keima(run.config()))
    return std::nullopt;
  Settings stored;
  load_config(run.config(), stored.options);
  return stored.game.rules;
}

void require_reachable_size(const Settings& given, const RunSettings& settings,
                            const Model& network) {
  const NetworkSize staged = stage_at(settings, read_totals(network).rows).network;
  const std::optional<NetworkSize> size = growable_size(network);
  const auto check = [&](const std::string& name, int NetworkSize::* part, int asked) {
    if (!given.options.was_set("net." + name)) return;
    const auto note = network.notes.find(name);
    std::optional<int> actual;
    if (note != network.notes.end()) actual = parse_number<int>(note->second);
    if (size) actual = *size.*part;
    if (!actual) throw UsageError("net.{} is given, but the network's design cannot change", name);
    if (*actual > staged.*part) {
      throw UsageError("net.{} is {}, but the network has {}, and cannot shrink", name, asked,
                       *actual);
    }
    if (*actual < asked && !size) {
      throw UsageError("net.{} is {}, but the network has {}, and its design cannot grow", name,
                       asked, *actual);
    }
  };
  check("blocks", &NetworkSize::blocks, settings.net.blocks);
  check("channels", &NetworkSize::channels, settings.net.channels);
  if (given.options.was_set("net.grow") && settings.net.grow && !size)
    throw UsageError("net.grow is true, but the network's design cannot grow");
}

}  // namespace

void pin_teacher(Settings& settings) {
  const std::string& teacher = settings.distil.teacher;
  if (is_network_name(teacher) && !std::filesystem::is_regular_file(teacher))
    return settings.options.set("distil.teacher", own_network_name(teacher));
  // It may be a misspelt name, for which loading suggests the right one.
  if (!std::filesystem::exists(teacher)) return;
  warn_if_network_name(teacher);
  settings.options.set("distil.teacher",
                       std::filesystem::absolute(teacher).lexically_normal().string());
}

void load_distil_preset(const CommandLine& line, const std::vector<std::string>& games,
                        Settings& settings) {
  const Settings given(line.settings());
  if (given.distil.teacher.empty() && std::ranges::none_of(games, holds_labels)) return;
  load_preset("distil", settings.options);
  // The preset's size is for a new network. One that exists would grow to it.
  if (!line.has("from")) return;
  settings.net.blocks = NetOptions().blocks;
  settings.net.channels = NetOptions().channels;
}

void load_run_settings(const RunFolder& run, const CommandLine& line, Settings& settings,
                       const std::vector<std::string>& games) {
  if (!std::filesystem::exists(run.config()) || !is_written_by_keima(run.config()))
    load_distil_preset(line, games, settings);
  if (std::filesystem::exists(run.config())) {
    apply_layer([&](Settings& into) { load_config(run.config(), into.options); }, settings);
    if (is_written_by_keima(run.config())) {
      migrate_stored_defaults(run, settings);
      settings.engine = {.max_batch = settings.engine.max_batch,
                         .cuda_graphs = settings.engine.cuda_graphs,
                         .cache_mb = settings.engine.cache_mb};
    }
  }
  apply_layer([&](Settings& into) { line.settings().apply_configs(into.options); }, settings);
  apply_layer([&](Settings& into) { line.settings().apply_values(into.options); }, settings);
  if (!Settings(line.settings()).distil.teacher.empty()) pin_teacher(settings);
}

void store_run_settings(const RunFolder& run, const Settings& settings, const EngineOptions& engine,
                        int generation) {
  const bool had_jobs = std::filesystem::exists(run.jobs());
  make_folder(run.jobs());
  const bool has_config = std::filesystem::exists(run.config());
  if (has_config) {
    log_changes(run, settings);
    if (!is_written_by_keima(run.config())) {
      keep_original_config(run);
    } else if (!had_jobs && run.exists()) {
      // Older releases kept only this.
      std::filesystem::copy_file(run.config(), next_job_file(run));
    }
  }
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const std::string notes =
      fmt::format("engine = \"{}\"\nseed = {}\nstarted = {:%FT%T}Z\ngeneration = {}\n",
                  describe(engine), engine.seed, now, generation);
  write_file(next_job_file(run), config_text(settings.options, notes));
  const std::string text = config_text(settings.options, notes, has_config ? run.config() : "");
  // A link leads to a file of the user's, which other runs may share.
  if (std::filesystem::is_symlink(run.config())) std::filesystem::remove(run.config());
  write_file(run.config(), text);
}

EngineOptions resolved_without_fallback(EngineOptions engine) {
  engine.may_fall_back_to_cpu = false;
  return engine.resolved();
}

RunFolder default_run(const CommandLine& line) {
  const Settings given(line.settings());
  RunFolder by_size("runs/" + shape_text(given.game.shape));
  if (!given.options.was_set("game.rules")) return by_size;
  RunFolder by_rules(by_size.root().string() + "-" + given.game.rules);
  if (by_rules.exists()) return by_rules;
  const std::optional<std::string> rules = stored_rules(by_size);
  const bool fits = rules ? rules == given.game.rules : given.game.variant() == nullptr;
  return fits ? by_size : by_rules;
}

void require_same_game(const RunFolder& run, const GameSpec& game) {
  const std::optional<std::string> rules = stored_rules(run);
  if (!rules || !std::filesystem::exists(run.latest()) ||
      rules_named(*rules).variant == game.variant()) {
    return;
  }
  throw UsageError(
      "{0} is a run under {1} rules, and {2} is another game. Start a new run from it with "
      "`keima train --run NEW --from {0}`",
      run.root().string(), *rules, game.rules);
}

void require_student(const RunFolder& run) {
  if (!std::filesystem::exists(run.latest()) || !std::filesystem::exists(run.config())) return;
  Settings stored;
  load_config(run.config(), stored.options);
  if (!stored.distil.teacher.empty()) return;
  // Only the preset's encoder sees the rules that labels come under.
  if (encoder_named(stored.net.encoder).shows_scoring_rules() &&
      !load_network(run.latest()).metadata.selfplay) {
    return;
  }
  throw UsageError(
      "{0} did not begin as a student's run, and cannot take a teacher. Start a new run from it "
      "with `keima learn --run NEW --from {0} --teacher NET`",
      run.root().string());
}

void require_reachable_network(const RunFolder& run, const CommandLine& line,
                               const RunSettings& settings, const Model& network) {
  // A run's stored settings give only the network that it began with.
  Settings given;
  if (std::filesystem::exists(run.config()) && !is_written_by_keima(run.config()))
    load_config(run.config(), given.options);
  line.settings().apply(given.options);
  require_reachable_size(given, settings, network);
  if (const std::optional<Design> design = design_of(network);
      given.options.was_set("net.architecture") &&
      (!design || design->architecture != settings.net.architecture)) {
    throw UsageError(
        "net.architecture is {}, but the network's is {}, and cannot change",
        given.options.find("net.architecture").get(),
        design ? architecture_names()[static_cast<int>(design->architecture)] : "its own");
  }
  if (given.options.was_set("net.encoder") && settings.net.encoder != network.encoder) {
    throw UsageError("net.encoder is {}, but the network has {}, and cannot change its inputs",
                     settings.net.encoder, network.encoder);
  }
  if (settings.mixes_ways_of_counting() && !encoder_for(network).shows_scoring_rules()) {
    throw UsageError(
        "these rules count in different ways, and a network with the inputs {} cannot tell them "
        "apart. Inputs that can are {}, which a new run gets{}",
        network.encoder, kRulesEncoder,
        run.exists() ? ", as with `keima train --run NEW --from " + run.root().string() + "`" : "");
  }

  Settings flags;
  line.settings().apply_values(flags.options);
  for (const Head& head : all_heads()) {
    const std::string switch_key = fmt::format("net.{}_head", head.name);
    const std::string weight_key = fmt::format("train.{}_weight", head.name);
    const bool has_head = will_have_head(settings.net, network, head);
    if (given.options.was_set(switch_key) && settings.net.extra_heads[head] != has_head) {
      throw UsageError("{} is {}, but the network {}", switch_key, !has_head,
                       has_head ? "has that head, and cannot lose it; set " + weight_key + " to 0"
                                : "has a design that cannot gain that head");
    }
    if (flags.options.was_set(weight_key) && !has_head)
      throw UsageError("{} needs a {} head; add --set {}=true", weight_key, head.name, switch_key);
  }
}

}  // namespace keima
