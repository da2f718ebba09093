#pragma once

#include "selfplay/shard_reader.h"
#include "train/run/run_folder.h"

// Keeps a run's folder sound, and small if asked. The caller must hold the learner's lock.
namespace keima {

// Moves a file to damaged/, where nothing reads it.
void set_aside(const RunFolder& run, const Path& file);
// Also from one file system to another, since a folder of the run may be a link.
void move_file(const Path& from, const Path& to);
// False for one that a link under games/ leads to. Such a shard is read, and never changed.
bool is_own_shard(const RunFolder& run, const Path& shard);
// A free name for the games that stay when a shard is set aside.
Path name_for_kept_games(Path shard);
// Sets aside each shard in which the reader has met damage, and keeps its readable games.
void repair_shards(const RunFolder& run, const ShardReader& reader);

// Deletes the shards whose games are all older than `time`.
void prune_shards(const RunFolder& run, const ShardReader& reader, int64_t time);
// Keeps the `newest` generations, and older ones with one significant digit: 0 to 9, 10, 20, …
void prune_networks(const RunFolder& run, double newest);

}  // namespace keima
