#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "train/rating/live_rating.h"
#include "train/report/report.h"
#include "train/run/checkpoint.h"
#include "train/run/data_source.h"
#include "train/run/job_clock.h"
#include "train/run/load_meter.h"
#include "train/run/metrics.h"
#include "train/run/stages.h"

namespace keima {

struct TrainingProgress {
  double seconds_left = 0;  // Infinite if nothing ends the leg, or it is too soon to say.
  int generation = 0;       // The newest published.
  int64_t games = 0;
  int64_t rows = 0;       // Of those games.
  int64_t new_games = 0;  // Since the newest generation.
  int64_t new_rows = 0;
  int generation_rows = 0;  // The new ones that the next generation needs.
  bool lacks_rows = false;  // It waits for them.
  double evals_per_second = 0;
  double samples_per_second = 0;
  std::optional<double> loss;
  std::optional<Trend> rating;
  std::optional<MachineLoad> load;  // Where self-play goes on during training.
};

struct TrainingObserver {
  std::function<bool()> should_stop = [] { return false; };
  std::function<void(const TrainingProgress&)> on_progress = [](const TrainingProgress&) {};
  std::function<void(const GenerationMetrics&)> on_generation = [](const GenerationMetrics&) {};
};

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
  const LegClock& leg() const { return leg_; }
  const LiveRating& rating() const { return rating_; }

 private:
  void start_learner();
  void grow_if_due();
  void keep_pace();
  void open_run();
  GameSums gather_rows();
  void train_generation(const GameSums& new_games);
  void take_steps(int64_t steps, GenerationMetrics& metrics);
  void roll_back(const NotFiniteError& error, int attempt);
  std::optional<Losses> measure_fresh_rows(int64_t new_rows);
  void publish_generation(GenerationMetrics metrics);
  void offer_for_selfplay(const Model& network);
  void rate(bool is_last);
  void write_report();
  bool show_progress_and_ask_to_stop();

  int64_t games_so_far() const;
  bool is_worth_training(int64_t run_rows) const;
  int64_t steps_for(int64_t new_rows) const;
  double seconds_to_train(int64_t new_rows, double gathering_seconds) const;
  int selfplay_visits() const;
  double seconds_left() const { return leg_.seconds_left() - rating_.seconds_reserved(); }
  bool must_end() const { return seconds_left() <= 0 || observer_.should_stop(); }
  void show_progress(bool waits_for_games = false);
  const TrainOptions& options() const { return settings_.train; }

  RunFolder run_;
  RunSettings settings_;
  Checkpoint published_;
  std::unique_ptr<Feed> feed_;
  TrainingObserver observer_;
  std::unique_ptr<Learner> learner_;
  RunTotals totals_;
  Pace pace_;
  std::optional<NetworkSize> growth_;  // The learner's, until a generation of that size is out.
  int64_t steps_before_optimiser_ = 0;
  double seconds_at_start_;
  Random random_;
  TrainingBatch batch_;
  LiveRating rating_;
  ReportWriter report_;
  double next_report_seconds_ = 0;
  int selfplay_generation_ = 0;
  LegClock leg_;
  LoadMeter meter_;
  double rate_factor_ = 1;          // Halved each time that training diverges.
  double share_of_generation_ = 0;  // Of the current generation's steps, those that are done.
  TrainingProgress progress_;
};

}  // namespace keima
