#pragma once

#include "selfplay/game_record.h"
#include "train/run/checkpoint.h"

// A run is one line of generations, in a folder that is its own.
namespace keima {

// Whether there is a run to go on with, even if much of it is lost.
bool holds_run(const RunFolder& run);

// The files that a job would replace, or add to, and that Keima did not write for this run.
std::vector<Path> foreign_files(const RunFolder& run);
[[noreturn]] void refuse_foreign_files(const RunFolder& run, const std::vector<Path>& files);
// Moves them to a new folder under replaced/. The caller must hold the learner's lock.
void set_foreign_files_aside(const RunFolder& run, const std::vector<Path>& files);

// Throws if the checkpoint or latest.safetensors is older than the run, or from another line.
// `may_be_gated` says whether the latter may lag, for a checkpoint that does not tell.
void require_one_line(const RunFolder& run, const Checkpoint& stored, bool may_be_gated);

// Whether a later generation of the run played any of the game.
bool is_played_after(const GameRecord& game, const RunTotals& generation);

}  // namespace keima
