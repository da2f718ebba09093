#include "train/training_loop.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "base/build_info.h"
#include "base/error.h"
#include "base/text.h"
#include "train/learner/learner_choice.h"
#include "train/rating/gate.h"
#include "train/run/learning_rate.h"
#include "train/run/repair.h"
#include "train/run/run_start.h"

namespace keima {
namespace {

constexpr int kFreshRows = 512;
constexpr int kHeldOutRows = 8192;
constexpr int kMostAttempts = 4;
// A larger network costs time at once and pays later, so late in a leg it waits for the next.
constexpr double kLatestGrowth = 0.65;
// It learns from the replay window, which is empty when a run starts from a lone network.
constexpr double kLeastFullnessToGrow = 0.5;
constexpr double kFullEnoughToBeSilent = 0.95;
constexpr double kLeastReuseShare = 1.0 / 3;
constexpr double kLongestGathering = 0.08;       // Of a leg.
constexpr double kLongestUntimedTraining = 0.1;  // Of a leg.
constexpr double kReportSeconds = 15;
constexpr double kReportShare = 0.002;  // Of the run's time, at most.

}  // namespace

TrainingLoop::TrainingLoop(RunFolder run, RunSettings settings, Checkpoint start,
                           std::unique_ptr<Feed> feed, TrainingObserver observer)
    : run_(std::move(run)),
      settings_(std::move(settings)),
      published_(std::move(start)),
      feed_(std::move(feed)),
      observer_(std::move(observer)),
      totals_(read_totals(published_.network)),
      pace_(pace_at(settings_, totals_.rows)),
      seconds_at_start_(totals_.seconds + published_.later_seconds),
      random_(mix(settings_.engine.seed, totals_.steps)),
      rating_(run_, settings_),
      leg_(options(), published_.leg),
      meter_(settings_.engine) {
  write_effort(pace_.effort, published_.network);
  start_learner();
  feed_->use_network(published_.network);
}

// From the published generation.
void TrainingLoop::start_learner() {
  LearnerSettings settings = options().learner;
  settings.average_steps = pace_.average_steps;
  learner_.reset();
  Model network = published_.network;
  const bool gains_head = gains_reply_head(settings_.net, network);
  if (gains_head) network = with_reply_head(network, random_.next());
  if (growth_) network = grown(network, *growth_, random_.next());
  learner_ = choose_learner(network, settings, settings_.engine);
  if (growth_ || gains_head || published_.learner.empty()) {
    steps_before_optimiser_ = totals_.steps;
  } else {
    learner_->restore(published_.learner);
  }
}

void TrainingLoop::grow_if_due() {
  const std::optional<NetworkSize> size = residual_size(published_.network);
  if (!size || leg_.training_progress(0) > kLatestGrowth) return;
  const NetworkSize least = feed_->window().fullness() < kLeastFullnessToGrow
                                ? NetworkSize{settings_.net.blocks, settings_.net.channels}
                                : pace_.network;
  const NetworkSize wanted = {std::max(size->blocks, least.blocks),
                              std::max(size->channels, least.channels)};
  if (wanted == size) return;
  spdlog::info("The network grows to {} of {}.", counted(wanted.blocks, "block"),
               counted(wanted.channels, "channel"));
  growth_ = wanted;
  start_learner();
}

void TrainingLoop::keep_pace() {
  const int before = std::exchange(pace_, pace_at(settings_, totals_.rows)).stage;
  write_effort(pace_.effort, published_.network);
  if (pace_.stage == before) return;
  spdlog::debug("stage {} begins", pace_.stage + 1);
  start_learner();
}

void TrainingLoop::open_run() {
  remove_temporary_files(run_.root());
  remove_temporary_files(run_.networks());
  for (const Path& file : published_.damaged) set_aside(run_, file);
  published_.leg = leg_.state();
  publish(run_, published_);
  repair_metrics(run_.metrics());
  feed_->tidy();
  progress_.generation = totals_.generation;
  progress_.games = games_so_far();
  progress_.samples_per_second = published_.samples_per_second;
  progress_.rating = rating_.trend();
  if (pace_.stage > 0) {
    spdlog::info(
        "Its age puts the run in stage {}, with {} visits and a learning rate of up to {:.2g}.",
        pace_.stage + 1, selfplay_visits(), pace_.learning_rate);
  }
  if (const double fullness = feed_->window().fullness(); fullness < kFullEnoughToBeSilent) {
    spdlog::info(
        "The replay window is {:.0f}% full, so the learning rate is cut to {:.0f}%, and rises as "
        "it fills.",
        100 * fullness, 100 * rate_share_while_filling(fullness));
  }
  offer_for_selfplay(published_.network);
}

RunTotals TrainingLoop::run() {
  leg_.start();
  open_run();
  while (!must_end() && leg_.generations_left() > 0) {
    const GameSums new_games = gather_rows();
    const bool has_rows = feed_->is_fixed() || is_worth_training(feed_->counts().rows);
    if (has_rows && !observer_.should_stop()) train_generation(new_games);
    rate(false);
    if (leg_.seconds_running() >= next_report_seconds_) write_report();
  }
  const bool is_finished = seconds_left() <= 0 || leg_.generations_left() <= 0;
  published_.leg = is_finished ? Leg() : leg_.state();
  if (is_finished) published_.rollback.clear();
  published_.later_seconds = seconds_at_start_ + leg_.seconds_running() - totals_.seconds;
  feed_->finish();
  save_checkpoint(run_, published_);
  rate(true);
  write_report();
  totals_.games = games_so_far();
  return totals_;
}

// A fixed set may hold fewer games than the network has already had.
int64_t TrainingLoop::games_so_far() const {
  return std::max(totals_.games, feed_->counts().games);
}

int TrainingLoop::selfplay_visits() const {
  return static_cast<int>(pace_.effort * settings_.selfplay.visits);
}

int64_t TrainingLoop::steps_for(int64_t new_rows) const {
  // The first rows of a window that is filling up would else be used far more often than others.
  const ReplayWindow& window = feed_->window();
  double samples = options().reuse * static_cast<double>(new_rows) *
                   std::max(window.fullness(), kLeastReuseShare);
  samples += static_cast<double>(published_.samples_owed);
  if (growth_) samples += static_cast<double>(window.size());
  return std::max<int64_t>(1, std::llround(samples / options().batch_size));
}

// Fewer rows wait for the next job, which has them in its window.
bool TrainingLoop::is_worth_training(int64_t run_rows) const {
  const int64_t new_rows = run_rows - totals_.rows;
  const bool takes_any = totals_.generation == 0 || published_.samples_owed > 0;
  return new_rows > 0 && (takes_any || 2 * new_rows >= options().generation_rows);
}

// Before training has been timed, it is taken to need as long as the rows did. But those can be
// slow to come, on a large board or from late workers.
double TrainingLoop::seconds_to_train(int64_t new_rows, double gathering_seconds) const {
  const double rate = progress_.samples_per_second;
  if (rate > 0) return static_cast<double>(steps_for(new_rows) * options().batch_size) / rate;
  return std::min(gathering_seconds, kLongestUntimedTraining * 60 * options().minutes);
}

// Stops early when the rows in hand will take all the time that is left to train on.
GameSums TrainingLoop::gather_rows() {
  const Stopwatch phase;
  const int64_t evaluations_before = feed_->counts().evaluations;
  return feed_->gather([&](const FeedCounts& counts) {
    const int64_t new_rows = counts.rows - totals_.rows;
    progress_.games = std::max(totals_.games, counts.games);
    progress_.new_games = progress_.games - totals_.games;
    progress_.new_rows = std::max<int64_t>(new_rows, 0);
    if (counts.evaluations > evaluations_before && !feed_->plays_in_background()) {
      progress_.evals_per_second =
          static_cast<double>(counts.evaluations - evaluations_before) / phase.seconds();
    }
    show_progress(true);
    if (new_rows >= pace_.generation_rows || must_end()) return true;
    // A short leg of an old run, perhaps on a larger board, still gets several generations.
    if (new_rows >= options().generation_rows &&
        phase.seconds() > kLongestGathering * 60 * options().minutes) {
      return true;
    }
    return is_worth_training(counts.rows) &&
           seconds_left() < seconds_to_train(new_rows, phase.seconds());
  });
}

std::optional<Losses> TrainingLoop::measure_fresh_rows(int64_t new_rows) {
  // The same draws each time, so that generations and runs can be compared.
  Random same_draws(0);
  Random& random = feed_->is_fixed() ? same_draws : random_;
  const int rows = feed_->is_fixed() ? kHeldOutRows : kFreshRows;
  MeanLosses losses;
  for (int done = 0; done < rows; done += options().batch_size) {
    if (!feed_->sample_fresh(options().batch_size, new_rows, random, batch_)) break;
    losses.add(learner_->measure(batch_));
  }
  return losses.mean();
}

void TrainingLoop::train_generation(const GameSums& new_games) {
  // A backlog from faster workers earns no more steps than two generations' rows would.
  const int64_t quota = pace_.generation_rows;
  const int64_t new_rows =
      feed_->is_fixed() ? quota : std::min(feed_->counts().rows - totals_.rows, 2 * quota);
  GenerationMetrics metrics;
  // The few games of a leg's last scrap would only be noise.
  if (2 * new_rows >= options().generation_rows) metrics.new_games = new_games;
  if (!feed_->is_fixed()) metrics.fresh = measure_fresh_rows(new_rows);

  grow_if_due();
  const int64_t steps = steps_for(new_rows);
  const int64_t samples_due = totals_.samples + steps * options().batch_size;
  for (int attempt = 1;; ++attempt) {
    try {
      take_steps(steps, metrics);
      break;
    } catch (const NotFiniteError& error) {
      roll_back(error, attempt);
    }
  }
  if (feed_->is_fixed()) metrics.fresh = measure_fresh_rows(new_rows);
  // The next job takes the steps that this one had no time for.
  published_.samples_owed = feed_->is_fixed() ? 0 : samples_due - totals_.samples;
  publish_generation(metrics);
}

void TrainingLoop::take_steps(int64_t steps, GenerationMetrics& metrics) {
  const Stopwatch phase;
  const ReplayWindow& window = feed_->window();
  const auto draw_next = [&] {
    window.sample(options().batch_size, window.size(), random_, batch_);
    return learner_->stage(batch_);
  };
  // A GPU's step leaves a core free to draw and send the next batch.
  const std::launch policy = settings_.engine.on_gpu() ? std::launch::async : std::launch::deferred;
  std::future<std::unique_ptr<StagedBatch>> prefetch = std::async(policy, draw_next);
  std::unique_ptr<StagedBatch> batch;
  const double peak_rate =
      rate_factor_ * pace_.learning_rate * rate_share_while_filling(window.fullness());
  MeanLosses losses;
  for (int64_t step = 0; step < steps && (step == 0 || !must_end());) {
    batch = prefetch.get();
    if (step + 1 < steps) prefetch = std::async(policy, draw_next);
    metrics.learning_rate =
        peak_rate * rate_share(options(), totals_.steps - steps_before_optimiser_,
                               leg_.training_progress(share_of_generation_));
    losses.add(learner_->step(*batch, metrics.learning_rate));
    ++step;
    ++totals_.steps;
    totals_.samples += options().batch_size;
    share_of_generation_ = static_cast<double>(step) / static_cast<double>(steps);
    metrics.trained = losses.mean().value_or(Losses{});
    progress_.samples_per_second =
        static_cast<double>(step * options().batch_size) / phase.seconds();
    progress_.loss = metrics.trained.total;
    show_progress();
  }
  // No step has seen what the last one did.
  if (!std::isfinite(learner_->measure(*batch).total))
    throw NotFiniteError("the new network's loss is not finite");
}

void TrainingLoop::roll_back(const NotFiniteError& error, int attempt) {
  if (attempt == kMostAttempts) {
    throw Error(
        "{}, even at {} of the learning rate. The run stays at generation {}; lower "
        "train.learning_rate",
        error.what(), rate_factor_, totals_.generation);
  }
  spdlog::warn("{}, so training goes back to generation {}, at half the learning rate",
               error.what(), totals_.generation);
  rate_factor_ /= 2;
  const RunTotals before = read_totals(published_.network);
  totals_.steps = before.steps;
  totals_.samples = before.samples;
  share_of_generation_ = 0;
  start_learner();
}

void TrainingLoop::publish_generation(GenerationMetrics metrics) {
  share_of_generation_ = 0;
  progress_.generation = ++totals_.generation;
  progress_.games = totals_.games = games_so_far();
  if (!feed_->is_fixed()) totals_.rows = feed_->counts().rows;
  totals_.seconds = seconds_at_start_ + leg_.seconds_running();
  leg_.add_generation();

  const std::string origin =
      feed_->is_fixed() ? "a fixed set of games" : selfplay_origin(settings_, published_.network);
  published_ = {.network = learner_->network(),
                .learner = learner_->state(),
                .leg = leg_.state(),
                .samples_owed = published_.samples_owed,
                .samples_per_second = progress_.samples_per_second,
                .selfplay_generation = selfplay_generation_,
                .rollback = published_.rollback};
  growth_.reset();
  keep_pace();
  write_totals(totals_, published_.network);
  auto& notes = published_.network.notes;
  notes["keima_version"] = version();
  notes["keima_commit"] = commit();
  notes["trained_on"] = origin;
  publish(run_, published_);

  metrics.totals = totals_;
  metrics.window_rows = feed_->window().size();
  metrics.evals_per_second = progress_.evals_per_second;
  metrics.samples_per_second = progress_.samples_per_second;
  metrics.selfplay_generation = selfplay_generation_;
  metrics.rating = progress_.rating;
  metrics.rating_seconds = rating_.seconds_spent();
  const AppendFile file(run_.metrics());
  file.write(to_json(metrics) + "\n");
  file.sync();

  observer_.on_generation(metrics);
  offer_for_selfplay(published_.network);
  feed_->tidy();
  if (options().keep_networks != kNoLimit) prune_networks(run_, options().keep_networks);
  show_progress();
}

// Workers follow the run's latest network, so under gating that is the last one to have passed.
void TrainingLoop::offer_for_selfplay(const Model& network) {
  if (const std::optional<Model> holder = gate_holder(run_, settings_)) {
    selfplay_generation_ = read_totals(*holder).generation;
    if (selfplay_generation_ < totals_.generation &&
        !passes_gate(
            run_, settings_, totals_.generation, selfplay_generation_, selfplay_visits(),
            [&] { return show_progress_and_ask_to_stop(); })) {
      return feed_->use_network(*holder);
    }
  }
  save_latest(run_, network);
  feed_->use_network(network);
  published_.selfplay_generation = selfplay_generation_ = totals_.generation;
}

void TrainingLoop::rate(bool is_last) {
  // A leg that is about to end is not over yet.
  const double seconds_left = is_last ? 0 : std::clamp(progress_.seconds_left, 1e-3, 1e9);
  rating_.advance(
      {totals_.generation, leg_.seconds_running(), seconds_left, progress_.evals_per_second},
      [&] { return show_progress_and_ask_to_stop(); });
  if (is_last) rating_.reload();
  progress_.rating = rating_.trend();
}

void TrainingLoop::write_report() {
  const Stopwatch clock;
  try {
    report_.write(run_.report(), rating_.ratings());
  } catch (const Error& error) {
    spdlog::warn("the report was not written: {}", error.what());
  }
  next_report_seconds_ =
      leg_.seconds_running() + std::max(kReportSeconds, clock.seconds() / kReportShare);
}

bool TrainingLoop::show_progress_and_ask_to_stop() {
  show_progress();
  return observer_.should_stop();
}

void TrainingLoop::show_progress(bool waits_for_games) {
  if (feed_->plays_in_background()) {
    progress_.load = meter_.update(feed_->counts().evaluations, waits_for_games);
    if (progress_.load) progress_.evals_per_second = progress_.load->evals_per_second;
  }
  progress_.rows = feed_->counts().rows;
  progress_.generation_rows = pace_.generation_rows;
  progress_.lacks_rows = waits_for_games && progress_.rows - totals_.rows < pace_.generation_rows;
  progress_.seconds_left = leg_.expected_seconds_left(share_of_generation_);
  observer_.on_progress(progress_);
}

}  // namespace keima
