#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "train/run/data_source.h"
#include "train/run/job_clock.h"
#include "train/run/metrics.h"
#include "train/run/schedule.h"

namespace keima {

// How far the training of one generation has come.
struct TrainingSteps {
  int64_t taken = 0;
  int64_t planned = 0;
  double learning_rate = 0;  // That of the last step.
  double samples_per_second = 0;
  Losses mean_losses;

  double share_done() const { return static_cast<double>(taken) / static_cast<double>(planned); }
};

struct TrainedGeneration {
  Model network;
  TensorMap learner_state;
  TrainingSteps steps;
  std::optional<Losses> fresh_losses;  // On rows that the network had not been trained on.
};

// Trains the generation that follows a run's newest. It grows the network when that is due, and
// starts again at a lower rate if training diverges. It writes no file.
class Trainer {
 public:
  struct Callbacks {
    std::function<void(const TrainingSteps&)> on_step;
    std::function<bool()> should_stop;  // The first step is taken whatever this says.
  };

  // The arguments must outlive it. On a GPU, it throws if a trial step does not fit.
  Trainer(const RunSettings& settings, const RunState& state, DataSource& data, JobClock& clock);

  // The result must have become the run's state before the next call.
  TrainedGeneration train(int64_t new_rows, const Callbacks& callbacks);
  // For how long the learner's device has worked on steps, in this job.
  double busy_seconds() const { return earlier_busy_seconds_ + learner_->busy_seconds(); }

 private:
  void start_learner(const std::optional<NetworkSize>& growth);
  void take_trial_step(const Model& network);
  void report_split();
  std::optional<Losses> measure_fresh_rows(int64_t new_rows);
  TrainingSteps take_steps(int64_t planned, double peak_rate, const Callbacks& callbacks);
  void halve_rate_or_give_up(const NotFiniteError& error, int attempt);

  const RunSettings& settings_;
  const RunState& state_;
  DataSource& data_;
  JobClock& clock_;
  Random random_;
  std::unique_ptr<Learner> learner_;
  int learner_stage_ = 0;     // The index of the stage that the learner was made for.
  int64_t warmup_start_ = 0;  // The run's steps when its optimiser was new.
  double rate_factor_ = 1;    // It is halved each time that training diverges.
  int reported_parts_ = 1;
  double earlier_busy_seconds_ = 0;  // Those of the learners before this one.
  TrainingBatch batch_;
};

}  // namespace keima
