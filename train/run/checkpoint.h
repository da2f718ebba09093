#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "net/graph/model.h"
#include "train/run/run_folder.h"

namespace keima {

// How far a run has come, over all its jobs.
struct RunTotals {
  std::string run_id;
  int generation = 0;
  double seconds = 0;
  int64_t games = 0;
  int64_t rows = 0;  // Those that training has been paid for.
  int64_t steps = 0;
  int64_t samples = 0;
  // Of `games` and `rows`, those of the network that it started from.
  int64_t parent_games = 0;
  int64_t parent_rows = 0;
};

// Every network of a run carries the run's totals in its notes.
void write_totals(const RunTotals& totals, Model& network);
RunTotals read_totals(const Model& network);
// The name that game records know a network by.
std::string network_name(const Model& network);

// The generation that such a name gives, if it is of that run.
std::optional<int> generation_in(const std::string& run_id, const std::string& network_name);

// A run tells its workers how hard to search through the networks that it publishes.
constexpr double kMaxEffort = 100;
void write_effort(double effort, Model& network);
double read_effort(const Model& network);

// How far an unfinished job has come.
struct JobState {
  std::string limits;  // Its minutes and generations. Empty once it has finished.
  double seconds = 0;
  int generations = 0;
};

struct Checkpoint {
  Model network;
  TensorMap learner = {};  // Empty for a learner that starts afresh.
  JobState job = {};
  int64_t samples_owed = 0;       // Training that the end of a job cut off.
  double samples_per_second = 0;  // So that a short job knows when to turn to training.
  // That of latest.safetensors when this was saved. Older checkpoints do not say.
  std::optional<int> selfplay_generation = {};
  std::string rollback = {};       // Names the rollback that an unfinished job began with.
  double later_seconds = 0;        // Spent since the generation was published.
  std::vector<Path> damaged = {};  // Newer files that loading had to pass over.
};

// Takes a checkpoint's file, or a plain network.
Checkpoint split_checkpoint(Model whole);
void save_checkpoint(const RunFolder& run, const Checkpoint& checkpoint);
// Writes the checkpoint, then the generation's network. After a stop in between, saving the
// stored checkpoint again puts the two in step.
void save_generation(const RunFolder& run, const Checkpoint& checkpoint);
// Makes this the network that workers and players get.
void save_latest(const RunFolder& run, const Model& network);
// Without a sound checkpoint, a run goes on from its newest sound network. Gives nothing for a new
// run, and throws if all is damaged. Writes nothing.
std::optional<Checkpoint> load_checkpoint(const RunFolder& run);

}  // namespace keima
