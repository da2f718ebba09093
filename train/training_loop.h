#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/stopwatch.h"
#include "train/checkpoint.h"
#include "train/feed.h"
#include "train/live_rating.h"
#include "train/metrics.h"
#include "train/report.h"

namespace keima {

struct TrainingProgress {
  double seconds_left = 0;  // Infinite if nothing ends the leg, or it is too soon to say.
  int generation = 0;       // The newest published.
  int64_t games = 0;
  double evals_per_second = 0;
  double samples_per_second = 0;
  std::optional<double> loss;
  std::optional<GenerationRating> rating;
};

struct TrainingObserver {
  std::function<bool()> should_stop = [] { return false; };
  std::function<void(const TrainingProgress&)> on_progress = [](const TrainingProgress&) {};
  std::function<void(const GenerationMetrics&)> on_generation = [](const GenerationMetrics&) {};
};

// The run's stored state, or a random network for a new run. Writes nothing.
Checkpoint starting_point(const RunFolder& run, const RunSettings& settings);

// One leg of a run: gathers rows, trains on them and publishes a network, over and over.
// The settings' engine must be resolved, and the caller must hold the run's lock.
class TrainingLoop {
 public:
  // Writes nothing, so whatever it refuses leaves the run as it was.
  TrainingLoop(RunFolder run, RunSettings settings, Checkpoint start, std::unique_ptr<Feed> feed,
               TrainingObserver observer);

  // Goes on until the minutes or generations are spent, or the observer stops it.
  RunTotals run();
  // That of the run's latest network.
  int selfplay_generation() const { return selfplay_generation_; }
  const LiveRating& rating() const { return rating_; }

 private:
  GameSums gather_rows();
  void train_generation(const GameSums& new_games);
  std::optional<Losses> measure_fresh_rows(int64_t new_rows);
  void publish_generation(GenerationMetrics metrics);
  void offer_for_selfplay(const Model& network);
  void rate(bool is_last);
  void write_report();
  bool show_progress_and_ask_to_stop();

  int64_t steps_for(int64_t new_rows) const;
  double seconds_left() const {
    return 60 * options().minutes - clock_.seconds() - rating_.round_seconds();
  }
  bool must_end() const { return seconds_left() <= 0 || observer_.should_stop(); }
  double leg_progress() const;
  void show_progress();
  const TrainOptions& options() const { return settings_.train; }

  RunFolder run_;
  RunSettings settings_;
  Checkpoint start_;
  std::unique_ptr<Feed> feed_;
  TrainingObserver observer_;
  std::unique_ptr<Learner> learner_;
  RunTotals totals_;
  RunTotals totals_at_start_;
  Random random_;
  TrainingBatch batch_;
  LiveRating rating_;
  ReportWriter report_;
  double next_report_seconds_ = 0;
  int selfplay_generation_ = 0;
  Stopwatch clock_;
  double share_of_generation_ = 0;  // Of the current generation's steps, those that are done.
  bool last_generation_ = false;
  TrainingProgress progress_;
};

}  // namespace keima
