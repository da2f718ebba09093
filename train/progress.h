#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/stopwatch.h"
#include "net/eval/engine_options.h"
#include "train/rating/trend.h"
#include "train/trainer.h"

namespace keima {

// How self-play and the learner are using a machine on which both work at once.
struct MachineLoad {
  double evals_per_second = 0;
  std::vector<double> gpu_busy;  // For each, the share of the time that it worked.
  double learner_waiting = 0;    // The share of the time that it had too few new games.
};

class LoadMeter {
 public:
  explicit LoadMeter(EngineOptions engine) : engine_(std::move(engine)) {}

  // Call it often, with the totals so far. The learner's seconds count towards the first GPU's. It
  // gives the load over its last full interval, if one has ended.
  const std::optional<MachineLoad>& update(int64_t evaluations, double learner_busy_seconds,
                                           bool learner_is_waiting);

 private:
  struct Totals {
    double seconds = 0;
    int64_t evaluations = 0;
    double waiting_seconds = 0;
    std::vector<double> busy_seconds;
  };

  EngineOptions engine_;
  Stopwatch clock_;
  Totals now_;
  std::optional<Totals> start_;
  std::optional<MachineLoad> load_;
};

struct TrainingProgress {
  double seconds_left = 0;  // Infinite if nothing ends the job, or it is too soon to say.
  int generation = 0;       // The newest published.
  int64_t games = 0;
  int64_t rows = 0;       // Of those games.
  int64_t new_games = 0;  // Since the newest generation.
  int64_t new_rows = 0;
  int generation_rows = 0;  // The new rows that the next generation needs.
  bool lacks_rows = false;  // Whether the job is waiting for them.
  double evals_per_second = 0;
  double samples_per_second = 0;
  std::optional<double> loss;
  std::optional<Trend> rating;
  std::optional<MachineLoad> load;  // It is known only where self-play goes on during training.
};

// Keeps a job's progress and speeds up to date, and shows them to a listener.
class ProgressMonitor {
 public:
  using Listener = std::function<void(const TrainingProgress&)>;

  // The references must outlive it.
  ProgressMonitor(EngineOptions engine, const RunState& state, const DataSource& data,
                  const JobClock& clock, const Trainer& trainer, Listener listener);

  const TrainingProgress& last_shown() const { return progress_; }
  void set_rating(const std::optional<Trend>& rating) { progress_.rating = rating; }

  // `counts` may be ahead of the data source's own. This phase of gathering has so far made
  // `evaluations` in `seconds`.
  void show_gathering(const DataCounts& counts, int64_t evaluations, double seconds);
  void show_training(const TrainingSteps& steps);
  // For the other phases.
  void show();

 private:
  void tell_listener(int64_t games, bool is_gathering, double share_of_generation);

  const RunState& state_;
  const DataSource& data_;
  const JobClock& clock_;
  const Trainer& trainer_;
  Listener listener_;
  LoadMeter meter_;
  TrainingProgress progress_;
};

}  // namespace keima
