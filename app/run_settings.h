#pragma once

#include "app/command.h"
#include "train/run_folder.h"

namespace keima {

// The run's stored settings, if it has any, under those of the command line. The stored [engine]
// is left out: it describes the machine of an earlier leg.
void load_run_settings(const RunFolder& run, const CommandLine& line, Settings& settings);

}  // namespace keima
