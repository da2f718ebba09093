#pragma once

#include <functional>
#include <memory>

#include "train/progress.h"
#include "train/publisher.h"
#include "train/rating/live_rating.h"
#include "train/report/report.h"
#include "train/trainer.h"

namespace keima {

struct TrainingObserver {
  std::function<bool()> should_stop = [] { return false; };
  ProgressMonitor::Listener on_progress = [](const TrainingProgress&) {};
  std::function<void(const GenerationMetrics&)> on_generation = [](const GenerationMetrics&) {};
};

// One job of a run. It gathers rows, trains on them, publishes a network and rates it, over and
// over. The settings' engine must be resolved, and the caller must hold the run's lock.
class TrainingLoop {
 public:
  // Writes nothing, so whatever it refuses leaves the run as it was.
  TrainingLoop(const RunFolder& run, RunSettings settings, Checkpoint start,
               std::unique_ptr<DataSource> data, TrainingObserver observer);
  // Its parts refer to each other.
  TrainingLoop(const TrainingLoop&) = delete;
  TrainingLoop& operator=(const TrainingLoop&) = delete;

  // Goes on until the minutes or generations are spent, or the observer stops it.
  RunTotals run();

  int selfplay_generation() const { return publisher_.selfplay_generation(); }
  const JobClock& clock() const { return clock_; }
  const LiveRating& rating() const { return rating_; }

 private:
  // The phases.
  void open_run();
  void announce_boards();
  GameSums gather_rows();
  TrainedGeneration train_generation();
  void publish_generation(TrainedGeneration generation, const GameSums& new_games);
  void rate(double seconds_left);
  void write_report();
  void close_run();

  GenerationMetrics metrics_of(const TrainedGeneration& generation,
                               const GameSums& new_games) const;
  int64_t rows_to_train() const;
  bool show_progress_and_ask_to_stop();
  const RunState& state() const { return publisher_.state(); }
  TrainingSchedule schedule() const { return {settings_, state(), data_->window()}; }
  double seconds_left() const { return clock_.seconds_left() - rating_.seconds_reserved(); }
  bool is_finished() const { return seconds_left() <= 0 || clock_.generations_left() <= 0; }
  bool must_end() const { return is_finished() || observer_.should_stop(); }

  RunSettings settings_;
  std::unique_ptr<DataSource> data_;
  TrainingObserver observer_;
  JobClock clock_;
  Publisher publisher_;
  LiveRating rating_;
  Trainer trainer_;
  LiveReport report_;
  ProgressMonitor progress_;
  std::vector<std::string> boards_;  // Those that were last announced.
};

}  // namespace keima
