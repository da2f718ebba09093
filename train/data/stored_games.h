#pragma once

#include "selfplay/shard_reader.h"
#include "train/data/replay_window.h"
#include "train/data/teaching.h"

namespace keima {

// Sums over some games.
struct GameSums {
  int64_t games = 0;
  int64_t moves = 0;
  double black_points = 0;

  GameSums& operator+=(const GameSums& more) {
    return *this = {games + more.games, moves + more.moves, black_points + more.black_points};
  }
};

// Adds the reader's new games to the window in order of age, whichever shards they are in, and
// encodes only those that stay in it. If that leaves the run with fewer rows than `min_run_rows`,
// the rest are taken to be old games that were deleted, so the window keeps its size.
GameSums read_into_window(ShardReader& reader, const Encoder& encoder, const TargetOptions& targets,
                          int64_t min_run_rows, ReplayWindow& window, int threads,
                          Teaching* teaching = nullptr);

}  // namespace keima
