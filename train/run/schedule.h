#pragma once

#include <cstdint>
#include <optional>

#include "train/data/replay_window.h"
#include "train/run/checkpoint.h"
#include "train/run/stages.h"

namespace keima {

// A run as of its newest generation.
struct RunState {
  Checkpoint checkpoint;
  RunTotals totals;
  Stage stage;
};

// Decides when the next generation is trained, for how many steps, at what learning rate and at
// what size. It reads no clock and changes nothing. Its arguments must outlive it.
class TrainingSchedule {
 public:
  TrainingSchedule(const RunSettings& settings, const RunState& state, const ReplayWindow& window)
      : settings_(settings), state_(state), window_(window) {}

  // Too few rows wait for the next job, which has them in its window.
  bool is_worth_training(int64_t new_rows) const;
  // Whether to stop gathering, because the generation is full or because training on the rows in
  // hand will take all the time that is left.
  bool has_enough_rows(int64_t new_rows, double gathering_seconds, double seconds_left) const;
  // The size that the network grows to now, if it does. `progress` is the job's, from 0 to 1.
  std::optional<NetworkSize> growth(double progress) const;
  int64_t steps_for(int64_t new_rows, bool with_extra_pass) const;
  // The rate before warm-up and decay.
  double peak_learning_rate() const;

 private:
  double seconds_to_train(int64_t new_rows, double gathering_seconds) const;

  const RunSettings& settings_;
  const RunState& state_;
  const ReplayWindow& window_;
};

// The share of the peak learning rate. It is flat, but for a warm-up over an optimiser's first
// `steps` and a decay at the end of each job, so a run can be resumed for any length of time.
double rate_share(const TrainOptions& options, int64_t steps, double progress);

// A further share, for a run that has few of the games that its network learnt from: one that
// starts from a network, or whose shards are gone. At the full rate, the new games would undo more
// than they teach.
double rate_share_while_filling(double window_fullness);

}  // namespace keima
