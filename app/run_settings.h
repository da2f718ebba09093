#pragma once

#include "app/command.h"
#include "train/run_folder.h"

namespace keima {

// The run's stored settings, if it has any, under those of the command line. The choice of device,
// threads and seed belongs to one leg, and is not restored.
void load_run_settings(const RunFolder& run, const CommandLine& line, Settings& settings);

// Stores the settings as they were asked for, noting what `engine` resolved them to, and logs each
// that this changes.
void store_run_settings(const RunFolder& run, const Settings& settings,
                        const EngineOptions& engine);

}  // namespace keima
