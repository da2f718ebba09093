#pragma once

#include "selfplay/game_record.h"
#include "train/run/checkpoint.h"

// A run is one line of generations, in a folder that is its own.
namespace keima {

// The totals of a network that some run published. Any other file gives nothing.
std::optional<RunTotals> published_totals(const Path& path);
// Whether there is a run to go on with, even if much of it is lost.
bool holds_run(const RunFolder& run);

// Throws if the checkpoint or latest.safetensors is older than the run, or from another line.
// `may_be_gated` says whether the latter may lag, for a checkpoint that does not tell.
void require_one_line(const RunFolder& run, const Checkpoint& stored, bool may_be_gated);

// Whether a later generation of the run played any of the game.
bool is_played_after(const GameRecord& game, const RunTotals& generation);

// A generation's name in rating and gating games. It holds the weights' checksum, so those games
// stay true when a run is copied or rolled back.
std::string player_name(int generation, const Path& network);
// Of such a name, or of plain "gen12".
std::optional<int> generation_of(std::string_view player_name);

}  // namespace keima
