#include "app/run_settings.h"

#include "base/config_file.h"

namespace keima {

void load_run_settings(const RunFolder& run, const CommandLine& line, Settings& settings) {
  if (std::filesystem::exists(run.config())) load_config(run.config(), settings.options);
  settings.engine = {};
  line.apply(settings);

  // A limit that is asked for replaces the other, which would else cut the leg short.
  Settings given;
  line.apply(given);
  const bool minutes = given.options.was_set("train.minutes");
  const bool generations = given.options.was_set("train.generations");
  if (minutes && !generations) settings.train.generations = kNoLimit;
  if (generations && !minutes) settings.train.minutes = kNoLimit;
}

}  // namespace keima
