#pragma once

#include <string>

#include "base/options.h"
#include "base/os/files.h"

namespace keima {

// Sets the options that a TOML file names. A fault is a UsageError with the file and the line.
void load_config(const Path& path, Options& options);
// The same for a preset from configs/, which must exist.
void load_preset(const std::string& name, Options& options);
// The same for what --config takes: a file, or else the name of a preset.
void load_config_or_preset(const std::string& name, Options& options);

// Every option as TOML, after a [keima] table that says what wrote it. `notes` are further lines
// for that table, which loading ignores. The comments of the file `commented` stay with their keys.
std::string config_text(const Options& options, std::string_view notes = "",
                        const Path& commented = {});
bool is_written_by_keima(const Path& config);

}  // namespace keima
