#include "app/run_settings.h"

#include <spdlog/spdlog.h>

#include "app/networks.h"
#include "base/config_file.h"

namespace keima {
namespace {

// A limit that a layer asks for replaces the other, which would else cut the leg short.
void apply_layer(const std::function<void(Settings&)>& layer, Settings& settings) {
  layer(settings);
  Settings alone;
  layer(alone);
  const bool minutes = alone.options.was_set("train.minutes");
  const bool generations = alone.options.was_set("train.generations");
  if (minutes && !generations) settings.train.generations = kNoLimit;
  if (generations && !minutes) settings.train.minutes = kNoLimit;
}

void log_changes(const RunFolder& run, const Settings& settings) {
  Settings stored;
  load_config(run.config(), stored.options);
  for (const Option& option : settings.options.all()) {
    const std::string before = stored.options.find(option.key).get();
    const bool of_one_leg = option.key.starts_with("engine.") || option.key == "train.minutes" ||
                            option.key == "train.generations";
    if (before != option.get() && !of_one_leg) {
      spdlog::info("{} changes from {} to {}", option.key, before, option.get());
    }
  }
}

}  // namespace

void load_run_settings(const RunFolder& run, const CommandLine& line, Settings& settings) {
  if (std::filesystem::exists(run.config())) {
    apply_layer([&](Settings& into) { load_config(run.config(), into.options); }, settings);
    if (is_written_by_keima(run.config()))
      settings.engine = {.max_batch = settings.engine.max_batch,
                         .cuda_graphs = settings.engine.cuda_graphs,
                         .cache_mb = settings.engine.cache_mb};
  }
  apply_layer([&](Settings& into) { line.apply_configs(into); }, settings);
  apply_layer([&](Settings& into) { line.apply_flags(into); }, settings);
}

void store_run_settings(const RunFolder& run, const Settings& settings,
                        const EngineOptions& engine) {
  if (std::filesystem::exists(run.config())) {
    log_changes(run, settings);
    if (!is_written_by_keima(run.config())) {
      std::filesystem::copy_file(run.config(), run.original_config(),
                                 std::filesystem::copy_options::overwrite_existing);
    }
  }
  const std::string notes =
      fmt::format("engine = \"{}\"\nseed = {}\n", describe(engine), engine.seed);
  write_file(run.config(), config_text(settings.options, notes));
}

}  // namespace keima
