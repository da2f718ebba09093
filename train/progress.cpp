#include "train/progress.h"

#include <algorithm>

namespace keima {

const std::optional<MachineLoad>& LoadMeter::update(int64_t evaluations,
                                                    double learner_busy_seconds,
                                                    bool learner_is_waiting) {
  const double seconds = clock_.seconds();
  if (learner_is_waiting) now_.waiting_seconds += seconds - now_.seconds;
  now_.seconds = seconds;
  now_.evaluations = evaluations;
  // Short at first, to show something soon, and then long enough to span both phases of learning.
  const double interval = std::clamp(seconds / 2, 0.2, 120.0);
  if (start_ && seconds - start_->seconds < interval) return load_;

  now_.busy_seconds = busy_seconds(engine_);
  now_.busy_seconds.at(0) += learner_busy_seconds;
  if (start_) {
    const double span = seconds - start_->seconds;
    load_ = {static_cast<double>(evaluations - start_->evaluations) / span,
             {},
             (now_.waiting_seconds - start_->waiting_seconds) / span};
    for (size_t gpu = 0; gpu < now_.busy_seconds.size(); ++gpu) {
      load_->gpu_busy.push_back((now_.busy_seconds[gpu] - start_->busy_seconds[gpu]) / span);
    }
  }
  start_ = now_;
  return load_;
}

ProgressMonitor::ProgressMonitor(EngineOptions engine, const RunState& state,
                                 const DataSource& data, const JobClock& clock,
                                 const Trainer& trainer, Listener listener)
    : state_(state),
      data_(data),
      clock_(clock),
      trainer_(trainer),
      listener_(std::move(listener)),
      meter_(std::move(engine)) {
  progress_.samples_per_second = state.checkpoint.samples_per_second;
}

void ProgressMonitor::show_gathering(const DataCounts& counts, int64_t evaluations,
                                     double seconds) {
  progress_.new_games = std::max<int64_t>(counts.games - state_.totals.games, 0);
  progress_.new_rows = std::max<int64_t>(counts.rows - state_.totals.rows, 0);
  if (evaluations > 0 && !data_.plays_in_background())
    progress_.evals_per_second = static_cast<double>(evaluations) / seconds;
  tell_listener(counts.games, true, 0);
}

void ProgressMonitor::show_training(const TrainingSteps& steps) {
  progress_.samples_per_second = steps.samples_per_second;
  progress_.loss = steps.mean_losses.total;
  tell_listener(data_.counts().games, false, steps.share_done());
}

void ProgressMonitor::show() { tell_listener(data_.counts().games, false, 0); }

void ProgressMonitor::tell_listener(int64_t games, bool is_gathering, double share_of_generation) {
  const DataCounts counts = data_.counts();
  if (data_.plays_in_background()) {
    progress_.load = meter_.update(counts.evaluations, trainer_.busy_seconds(), is_gathering);
    if (progress_.load) progress_.evals_per_second = progress_.load->evals_per_second;
  }
  progress_.generation = state_.totals.generation;
  progress_.games = std::max(state_.totals.games, games);
  progress_.rows = counts.rows;
  progress_.generation_rows = state_.stage.generation_rows;
  progress_.lacks_rows =
      is_gathering && counts.rows - state_.totals.rows < state_.stage.generation_rows;
  progress_.seconds_left = clock_.expected_seconds_left(share_of_generation);
  listener_(progress_);
}

}  // namespace keima
