#include "train/trainer.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "net/contact/queues.h"
#include "net/graph/growth.h"
#include "train/learner/learner_choice.h"
#include "train/learner/trial_step.h"
#include "train/run/run_start.h"

namespace keima {
namespace {

constexpr int kFreshRows = 512;
constexpr int kHeldOutRows = 8192;
constexpr int kMostAttempts = 4;

}  // namespace

Trainer::Trainer(const RunSettings& settings, const RunState& state, DataSource& data,
                 JobClock& clock)
    : settings_(settings),
      state_(state),
      data_(data),
      clock_(clock),
      random_(mix(settings.engine.seed, state.totals.steps)) {
  start_learner(std::nullopt);
}

TrainedGeneration Trainer::train(int64_t new_rows, const Callbacks& callbacks) {
  // Each stage has its own length of moving average, which a learner takes when it is made.
  if (learner_stage_ != state_.stage.index) start_learner(std::nullopt);
  const LearnerTurn turn(settings_.engine.devices().front());
  // New rows are fresh only until they are trained on, while held-out rows stay so.
  std::optional<Losses> fresh_losses;
  if (!data_.is_fixed()) fresh_losses = measure_fresh_rows(new_rows);

  const TrainingSchedule schedule(settings_, state_, data_.window());
  const std::optional<NetworkSize> growth = schedule.growth(clock_.training_progress(0));
  if (growth) {
    spdlog::info("The network grows to {} of {}.", counted(growth->blocks, "block"),
                 counted(growth->channels, "channel"));
    start_learner(growth);
  }

  // A grown network catches up before it plays itself. Other windows are so large that this would
  // mean an hour with no checkpoint.
  const bool is_selfplay = !data_.is_fixed() && settings_.distil.teacher.empty();
  const int64_t planned = schedule.steps_for(new_rows, growth && is_selfplay);
  std::optional<TrainingSteps> steps;
  for (int attempt = 1; !steps; ++attempt) {
    try {
      steps = take_steps(planned, rate_factor_ * schedule.peak_learning_rate(), callbacks);
    } catch (const NotFiniteError& error) {
      halve_rate_or_give_up(error, attempt);
      start_learner(growth);
    }
  }
  if (data_.is_fixed()) fresh_losses = measure_fresh_rows(new_rows);
  return {learner_->network(), learner_->state(), *steps, fresh_losses};
}

// The learner starts from the run's newest generation.
void Trainer::start_learner(const std::optional<NetworkSize>& growth) {
  LearnerSettings settings = settings_.train.learner;
  settings.average_steps = state_.stage.average_steps;
  learner_stage_ = state_.stage.index;
  if (learner_) earlier_busy_seconds_ += learner_->busy_seconds();
  learner_.reset();
  Model network = state_.checkpoint.network;
  const std::vector<HeadShape> new_heads = settings_.net.heads_to_add(network);
  if (!new_heads.empty()) network = with_heads(network, new_heads, random_.next());
  if (growth) network = grown(network, *growth, random_.next());
  // A parent's statistics are better than those of a few batches. New channels have none, but
  // they start with no effect on the outputs.
  settings.is_trained = !is_untrained(network);
  learner_ = choose_learner(network, settings, settings_.engine);
  if (growth || !new_heads.empty() || state_.checkpoint.learner.empty()) {
    warmup_start_ = state_.totals.steps;
  } else {
    learner_->restore(state_.checkpoint.learner);
  }
  if (!settings_.engine.on_gpu()) return;
  spdlog::info("Warming the GPU up, and taking a trial step to see that a batch fits.");
  clock_.leave_out([&] { data_.prepare_gpus(network, [&] { take_trial_step(network); }); });
}

// The first real step may be hours away.
void Trainer::take_trial_step(const Model& network) {
  std::vector<Shape> shapes = data_.window().shapes();
  if (!data_.is_fixed()) std::ranges::copy(selfplay_shapes(settings_), std::back_inserter(shapes));
  learner_->fit(trial_batch(network, shapes, settings_.train.batch_size), kSpareGpuBytes);
  report_split();
}

void Trainer::report_split() {
  if (std::exchange(reported_parts_, learner_->parts()) == learner_->parts()) return;
  spdlog::info("To fit in memory, the learner takes each batch of {} rows in {}.",
               settings_.train.batch_size, counted(learner_->parts(), "part"));
}

std::optional<Losses> Trainer::measure_fresh_rows(int64_t new_rows) {
  // A fixed set gets the same draws each time, so that generations and runs can be compared.
  Random same_draws(0);
  Random& random = data_.is_fixed() ? same_draws : random_;
  const int rows = data_.is_fixed() ? kHeldOutRows : kFreshRows;
  const int batch_size = settings_.train.batch_size;
  MeanLosses losses;
  for (int done = 0; done < rows; done += batch_size) {
    if (!data_.sample_fresh(batch_size, new_rows, random, batch_)) break;
    losses.add(learner_->measure(batch_));
  }
  return losses.mean();
}

TrainingSteps Trainer::take_steps(int64_t planned, double peak_rate, const Callbacks& callbacks) {
  const Stopwatch phase;
  const TrainOptions& options = settings_.train;
  const ReplayWindow& window = data_.window();
  const auto draw_next = [&]() -> std::unique_ptr<StagedBatch> {
    window.sample(options.batch_size, window.size(), random_, batch_);
    try {
      return learner_->stage(batch_);
    } catch (const OutOfMemoryError&) {
      // The step in progress may hold all the memory, so this batch is staged after it.
      return nullptr;
    }
  };
  // A GPU's step leaves a core free to draw and send the next batch.
  const std::launch policy = settings_.engine.on_gpu() ? std::launch::async : std::launch::deferred;
  std::future<std::unique_ptr<StagedBatch>> prefetch = std::async(policy, draw_next);
  std::unique_ptr<StagedBatch> batch;
  TrainingSteps steps;
  steps.planned = planned;
  MeanLosses losses;
  do {
    batch = prefetch.get();
    if (!batch) batch = learner_->stage(batch_);
    if (steps.taken + 1 < planned) prefetch = std::async(policy, draw_next);
    const double done = clock_.training_share(steps.share_done(), phase.seconds());
    steps.learning_rate =
        peak_rate * rate_share(options, state_.totals.steps + steps.taken - warmup_start_,
                               clock_.training_progress(done));
    losses.add(learner_->step(*batch, steps.learning_rate));
    report_split();
    ++steps.taken;
    steps.mean_losses = losses.mean().value_or(Losses{});
    steps.samples_per_second =
        static_cast<double>(steps.taken * options.batch_size) / phase.seconds();
    callbacks.on_step(steps);
  } while (steps.taken < planned && !callbacks.should_stop());
  // A step reports the loss before it, so nothing has yet checked the result of the last one.
  if (!std::isfinite(learner_->measure(*batch).total))
    throw NotFiniteError("the new network's loss is not finite");
  return steps;
}

void Trainer::halve_rate_or_give_up(const NotFiniteError& error, int attempt) {
  if (attempt == kMostAttempts) {
    throw Error(
        "{}, even at {} of the learning rate. The run stays at generation {}; lower "
        "train.learning_rate",
        error.what(), rate_factor_, state_.totals.generation);
  }
  spdlog::warn("{}, so training goes back to generation {}, at half the learning rate",
               error.what(), state_.totals.generation);
  rate_factor_ /= 2;
}

}  // namespace keima
