#pragma once

#include "selfplay/shard_reader.h"
#include "train/run_folder.h"

// Keeps a run's folder sound, and small if asked. The caller must hold the learner's lock.
namespace keima {

// Moves a file to damaged/, where nothing reads it.
void set_aside(const RunFolder& run, const Path& file);
// Sets aside each shard in which the reader has met damage, and keeps its readable games.
void repair_shards(const RunFolder& run, const ShardReader& reader);

// Deletes the shards whose games are all older than `time`.
void prune_shards(const ShardReader& reader, int64_t time);
// Keeps the `newest` generations, and older ones with one significant digit: 0 to 9, 10, 20, …
void prune_networks(const RunFolder& run, double newest);

}  // namespace keima
