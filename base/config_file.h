#pragma once

#include <string>

#include "base/files.h"
#include "base/options.h"

namespace keima {

// Sets the options that a TOML file names. A fault is a UsageError with the file and the line.
void load_config(const Path& path, Options& options);

// Every option as TOML, after a [keima] table that says what wrote it.
std::string config_text(const Options& options);

}  // namespace keima
