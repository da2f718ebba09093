#pragma once

#include "api/settings.h"
#include "app/parser.h"
#include "train/run/run_folder.h"

namespace keima {

// Makes distil.teacher mean the same in every folder, and after a later `net get best`.
void pin_teacher(Settings& settings);
// Applies the preset `distil`, if the command has a teacher or `games` are a teacher's labels.
void load_distil_preset(const CommandLine& line, const std::vector<std::string>& games,
                        Settings& settings);
// The run's stored settings, if it has any, under those of the command line. The choice of device,
// threads and seed belongs to one job, and is not restored.
void load_run_settings(const RunFolder& run, const CommandLine& line, Settings& settings,
                       const std::vector<std::string>& games = {});

// Stores the settings as they were asked for, noting what `engine` resolved them to, and logs each
// that this changes. A copy under jobs/ is never replaced.
void store_run_settings(const RunFolder& run, const Settings& settings, const EngineOptions& engine,
                        int generation);

// The engine of a job that trains or plays for hours, and so never falls back from an unusable GPU.
EngineOptions resolved_without_fallback(EngineOptions engine);

// The run that `train` takes when it is given none. It is never a run under other rules.
RunFolder default_run(const CommandLine& line);

// Each of these throws a UsageError for what was asked and cannot take effect.
// Go and each of its variants are different games, and a run learns one.
void require_same_game(const RunFolder& run, const GameSpec& game);
// A run that began without the preset `distil` cannot take a teacher.
void require_student(const RunFolder& run);
void require_reachable_network(const RunFolder& run, const CommandLine& line,
                               const RunSettings& settings, const Model& network);

}  // namespace keima
