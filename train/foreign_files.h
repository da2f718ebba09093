#pragma once

#include <vector>

#include "train/run/run_folder.h"

namespace keima {

// The files that a job would replace, or add to, and that Keima did not write for this run.
std::vector<Path> foreign_files(const RunFolder& run);
[[noreturn]] void refuse_foreign_files(const RunFolder& run, const std::vector<Path>& files);
// Moves them to a new folder under replaced/. The caller must hold the learner's lock.
void set_foreign_files_aside(const RunFolder& run, const std::vector<Path>& files);

}  // namespace keima
