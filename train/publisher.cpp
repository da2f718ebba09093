#include "train/publisher.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/build_info.h"
#include "net/format/metadata.h"
#include "train/rating/gate.h"
#include "train/run/repair.h"
#include "train/run/run_start.h"

namespace keima {
namespace {

RunState state_at(const RunSettings& settings, Checkpoint checkpoint, const RunTotals& totals) {
  const Stage stage = stage_at(settings, totals.rows);
  write_effort(stage.effort, checkpoint.network);
  return {std::move(checkpoint), totals, stage};
}

}  // namespace

Publisher::Publisher(RunFolder run, const RunSettings& settings, Checkpoint start, DataSource& data,
                     const JobClock& clock)
    : run_(std::move(run)), settings_(settings), data_(data), clock_(clock) {
  const RunTotals totals = read_totals(start.network);
  seconds_at_start_ = totals.seconds + start.later_seconds;
  state_ = state_at(settings, std::move(start), totals);
}

int64_t Publisher::games_so_far() const {
  return std::max(state_.totals.games, data_.counts().games);
}

void Publisher::open() {
  remove_temporary_files(run_.root());
  remove_temporary_files(run_.networks());
  for (const Path& file : state_.checkpoint.damaged) set_aside(run_, file);
  state_.checkpoint.job = clock_.state();
  save_generation(run_, state_.checkpoint);
  repair_metrics(run_.metrics());
  data_.repair_and_prune();
}

void Publisher::publish(TrainedGeneration generation) {
  const TrainingSteps& steps = generation.steps;
  const int batch_size = settings_.train.batch_size;
  RunTotals totals = state_.totals;
  ++totals.generation;
  totals.seconds = run_seconds();
  totals.games = games_so_far();
  if (!data_.is_fixed()) totals.rows = data_.counts().rows;
  totals.steps += steps.taken;
  totals.samples += steps.taken * batch_size;

  Model& network = generation.network;
  write_totals(totals, network);
  network.notes["keima_version"] = version();
  network.notes["keima_commit"] = commit();
  Metadata& metadata = network.metadata;
  metadata.fixed_set = data_.is_fixed();
  metadata.selfplay.reset();
  if (!metadata.fixed_set && !data_.teaching().is_all_labels())
    metadata.selfplay = selfplay_origin(settings_, state_.checkpoint.network);
  metadata.teachers = state_.checkpoint.network.metadata.teachers;
  for (const std::string& teacher : data_.teaching().teachers) {
    if (std::ranges::count(metadata.teachers, teacher) == 0) metadata.teachers.push_back(teacher);
  }
  // A count would trust the network alone. Even a good student lets large dead groups live.
  metadata.knows_endings = false;
  network.notes["trained_on"] = training_summary(metadata, data_.teaching().is_all_labels());

  Checkpoint checkpoint = {
      .network = std::move(network),
      .learner = std::move(generation.learner_state),
      .job = clock_.state(),
      // The next job takes the steps that this one had no time for.
      .samples_owed = data_.is_fixed() ? 0 : (steps.planned - steps.taken) * batch_size,
      .samples_per_second = steps.samples_per_second,
      .selfplay_generation = selfplay_generation_,
      .rollback = state_.checkpoint.rollback};
  const int stage_before = state_.stage.index;
  state_ = state_at(settings_, std::move(checkpoint), totals);
  if (state_.stage.index != stage_before) spdlog::debug("stage {} begins", state_.stage.index + 1);
  save_generation(run_, state_.checkpoint);
}

void Publisher::update_selfplay_network(const ShouldStop& should_stop) {
  const int newest = state_.totals.generation;
  if (const std::optional<Model> holder = gate_holder(run_, settings_)) {
    selfplay_generation_ = read_totals(*holder).generation;
    if (selfplay_generation_ < newest && !passes_gate(run_, settings_, newest, selfplay_generation_,
                                                      state_.stage.visits, should_stop)) {
      return data_.use_network(*holder);
    }
  }
  save_latest(run_, state_.checkpoint.network);
  data_.use_network(state_.checkpoint.network);
  state_.checkpoint.selfplay_generation = selfplay_generation_ = newest;
}

void Publisher::prune() {
  data_.repair_and_prune();
  if (settings_.train.keep_networks != kNoLimit)
    prune_networks(run_, settings_.train.keep_networks);
}

void Publisher::close(bool is_job_finished) {
  Checkpoint& checkpoint = state_.checkpoint;
  checkpoint.job = is_job_finished ? JobState() : clock_.state();
  if (is_job_finished) checkpoint.rollback.clear();
  checkpoint.later_seconds = run_seconds() - state_.totals.seconds;
  data_.finish();
  save_checkpoint(run_, checkpoint);
}

}  // namespace keima
