#pragma once

#include <functional>

#include "train/trainer.h"

namespace keima {

// Keeps a run's state, and writes it to the run's folder. A generation reaches the disk in this
// order, and the run can resume from a kill between any two writes:
//   1. the checkpoint,
//   2. the generation's file in nets/,
//   3. its line in metrics.jsonl,
//   4. latest.safetensors, if the generation passes the gate.
// Nothing is pruned until all four are written. The caller must hold the run's lock.
class Publisher {
 public:
  using ShouldStop = std::function<bool()>;

  // Writes nothing. The references must outlive it.
  Publisher(RunFolder run, const RunSettings& settings, Checkpoint start, DataSource& data,
            const JobClock& clock);

  const RunFolder& run() const { return run_; }
  const RunState& state() const { return state_; }
  // The generation in latest.safetensors.
  int selfplay_generation() const { return selfplay_generation_; }
  // A fixed set may hold fewer games than the network has already had.
  int64_t games_so_far() const;

  // Repairs what a kill or damage has left, and writes the job's starting point.
  void open();
  // Makes this the run's newest generation, and does the first two writes.
  void publish(TrainedGeneration generation);
  // Gives self-play the newest network, or under gating the last one that has passed.
  void update_selfplay_network(const ShouldStop& should_stop);
  void prune();
  // Saves the unfinished games and then the checkpoint. The next job continues an unfinished one.
  void close(bool is_job_finished);

 private:
  double run_seconds() const { return seconds_at_start_ + clock_.seconds_running(); }

  RunFolder run_;
  const RunSettings& settings_;
  DataSource& data_;
  const JobClock& clock_;
  RunState state_;
  double seconds_at_start_ = 0;
  int selfplay_generation_ = 0;
};

}  // namespace keima
