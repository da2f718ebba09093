#include "train/training_loop.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "core/notation.h"

namespace keima {
namespace {

constexpr double kFullEnoughToBeSilent = 0.95;

// Says why the job will not train with the values that its settings give.
void explain_schedule(const Stage& stage, double window_fullness) {
  if (stage.index > 0) {
    spdlog::info(
        "Its age puts the run in stage {}, with {} visits and a learning rate of up to {:.2g}.",
        stage.index + 1, stage.visits, stage.learning_rate);
  }
  if (window_fullness < kFullEnoughToBeSilent) {
    spdlog::info(
        "The replay window is {:.0f}% full, so the learning rate is cut to {:.0f}%, and rises as "
        "it fills.",
        100 * window_fullness, 100 * rate_share_while_filling(window_fullness));
  }
}

}  // namespace

TrainingLoop::TrainingLoop(const RunFolder& run, RunSettings settings, Checkpoint start,
                           std::unique_ptr<DataSource> data, TrainingObserver observer)
    : settings_(std::move(settings)),
      data_(std::move(data)),
      observer_(std::move(observer)),
      clock_(settings_.train, start.job),
      publisher_(run, settings_, std::move(start), *data_, clock_),
      rating_(run, settings_),
      trainer_(settings_, state(), *data_, clock_),
      progress_(settings_.engine, state(), *data_, clock_, trainer_, observer_.on_progress) {
  data_->use_network(state().checkpoint.network);
}

RunTotals TrainingLoop::run() {
  open_run();
  while (!must_end()) {
    announce_boards();
    const GameSums new_games = gather_rows();
    const bool has_rows = data_->is_fixed() || schedule().is_worth_training(rows_to_train());
    if (has_rows && !observer_.should_stop()) publish_generation(train_generation(), new_games);
    // The rating takes 0 seconds left to mean that the job is over, which it is not yet.
    rate(std::clamp(progress_.last_shown().seconds_left, 1e-3, 1e9));
    if (report_.is_due(clock_.seconds_running())) write_report();
  }
  close_run();
  RunTotals totals = state().totals;
  totals.games = publisher_.games_so_far();
  return totals;
}

void TrainingLoop::open_run() {
  clock_.start();
  publisher_.open();
  progress_.set_rating(rating_.trend());
  explain_schedule(state().stage, data_->window().fullness());
  publisher_.update_selfplay_network([&] { return show_progress_and_ask_to_stop(); });
}

// A user who asked for 19x19 should know why the games are smaller.
void TrainingLoop::announce_boards() {
  if (data_->is_fixed() || !settings_.distil.teacher.empty()) return;
  const Shape goal = settings_.game.shape;
  std::vector<std::string> boards;
  for (const Shape board :
       scheduled_boards(settings_.selfplay.size_schedule, goal, state().totals.rows)) {
    if (std::ranges::count(boards, shape_text(board)) == 0) boards.push_back(shape_text(board));
  }
  const std::vector<std::string> before = std::exchange(boards_, boards);
  if (boards == before || (before.empty() && boards == std::vector{shape_text(goal)})) return;
  spdlog::info("Self-play is on {}{}.", fmt::join(boards, " and "),
               std::ranges::count(boards, shape_text(goal)) == 0
                   ? " for now, since small boards teach faster than " + shape_text(goal)
                   : "");
}

GameSums TrainingLoop::gather_rows() {
  const Stopwatch phase;
  const int64_t evaluations_before = data_->counts().evaluations;
  return data_->gather([&](const DataCounts& counts) {
    progress_.show_gathering(counts, counts.evaluations - evaluations_before, phase.seconds());
    const int64_t new_rows = counts.rows - state().totals.rows;
    return must_end() || schedule().has_enough_rows(new_rows, phase.seconds(), seconds_left());
  });
}

TrainedGeneration TrainingLoop::train_generation() {
  return trainer_.train(
      rows_to_train(),
      {.on_step = [&](const TrainingSteps& steps) { progress_.show_training(steps); },
       .should_stop = [&] { return must_end(); }});
}

void TrainingLoop::publish_generation(TrainedGeneration generation, const GameSums& new_games) {
  GenerationMetrics metrics = metrics_of(generation, new_games);
  clock_.add_generation();
  publisher_.publish(std::move(generation));
  metrics.totals = state().totals;
  append_metrics(publisher_.run().metrics(), metrics);
  observer_.on_generation(metrics);
  publisher_.update_selfplay_network([&] { return show_progress_and_ask_to_stop(); });
  publisher_.prune();
  progress_.show();
}

void TrainingLoop::rate(double seconds_left) {
  rating_.advance({state().totals.generation, clock_.seconds_running(), seconds_left,
                   progress_.last_shown().evals_per_second},
                  [&] { return show_progress_and_ask_to_stop(); });
  progress_.set_rating(rating_.trend());
}

void TrainingLoop::write_report() {
  report_.write(publisher_.run(), rating_.ratings(), clock_.seconds_running());
}

// The run is saved first, so that a kill during the last rating games loses no training.
void TrainingLoop::close_run() {
  publisher_.close(is_finished());
  rate(0);
  rating_.reload();
  write_report();
}

// It lacks the run's totals, which are known once the generation is published.
GenerationMetrics TrainingLoop::metrics_of(const TrainedGeneration& generation,
                                           const GameSums& new_games) const {
  GenerationMetrics metrics;
  metrics.window_rows = data_->window().size();
  metrics.evals_per_second = progress_.last_shown().evals_per_second;
  metrics.samples_per_second = generation.steps.samples_per_second;
  metrics.learning_rate = generation.steps.learning_rate;
  metrics.trained = generation.steps.mean_losses;
  metrics.fresh = generation.fresh_losses;
  // The few games of a short last generation would only be noise.
  if (2 * rows_to_train() >= settings_.train.generation_rows) metrics.new_games = new_games;
  metrics.selfplay_generation = selfplay_generation();
  if (const std::optional<Trend>& trend = progress_.last_shown().rating)
    metrics.rating = {trend->generation, trend->elo, trend->words()};
  metrics.rating_seconds = rating_.seconds_spent();
  return metrics;
}

// A backlog from faster workers earns no more steps than two generations' rows would.
int64_t TrainingLoop::rows_to_train() const {
  const int64_t quota = state().stage.generation_rows;
  if (data_->is_fixed()) return quota;
  return std::min(data_->counts().rows - state().totals.rows, 2 * quota);
}

bool TrainingLoop::show_progress_and_ask_to_stop() {
  progress_.show();
  return observer_.should_stop();
}

}  // namespace keima
