#pragma once

#include "selfplay/game_record.h"
#include "train/checkpoint.h"

// A run is one line of generations, in a folder that is its own.
namespace keima {

// The files that a new run would replace, or add to, and that Keima did not write for it. There are
// none in a folder that holds a run.
std::vector<Path> foreign_files(const RunFolder& run);

// Throws if the checkpoint or latest.safetensors is older than the run, or from another line.
// `may_be_gated` says whether the latter may lag, for a checkpoint that does not tell.
void require_one_line(const RunFolder& run, const Checkpoint& stored, bool may_be_gated);

// Whether a later generation of the run played any of the game.
bool is_played_after(const GameRecord& game, const RunTotals& generation);

}  // namespace keima
