#pragma once

#include <functional>
#include <vector>

#include "base/os/files.h"
#include "train/data/teaching.h"
#include "train/data/training_row.h"

namespace keima {

constexpr double kHeldOutShare = 0.05;

// A number from 0 to 1 that the game alone decides, so it is held out of every set or of none.
double lot_of(const GameRecord& game);
double lot_of(const SgfGame& game);

using FixedGameVisitor = std::function<void(std::vector<TrainingRow> rows, double lot)>;

// Visits the rows of each game under a path: self-play's shards, and then game records by name, but
// for a run's rating and gating games. A repeat is left out, under any symmetry. So is a record
// that cannot be replayed, with a warning.
void read_fixed_games(const Path& root, const Encoder& encoder, const TargetOptions& targets,
                      const FixedGameVisitor& visit);
// The same for several paths, as one set. Throws for a path that holds no game.
Teaching read_fixed_games(const std::vector<Path>& roots, const Encoder& encoder,
                          const TargetOptions& targets, int threads, const FixedGameVisitor& visit);

// A visitor that throws an Error for a record has it skipped, with a warning.
struct GameVisitors {
  std::function<void(const GameRecord&)> of_shard;
  std::function<void(const SgfGame&)> of_record;
};

// The same games, as they are.
void visit_fixed_games(const std::vector<Path>& roots, const GameVisitors& visit);

}  // namespace keima
