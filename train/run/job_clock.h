#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "base/stopwatch.h"
#include "train/run/checkpoint.h"
#include "train/run/train_options.h"

namespace keima {

// How far a job has come towards its minutes or generations, over all the stops within it.
class JobClock {
 public:
  // Goes on with the stored job if that has the same limits.
  JobClock(const TrainOptions& options, const JobState& stored)
      : minutes_(options.minutes),
        generations_(options.generations),
        job_{fmt::format("{} minutes, {} generations", minutes_, generations_)} {
    if (stored.limits == job_.limits) job_ = stored;
    generation_began_ = job_.seconds;
  }

  void start() { clock_.emplace(); }
  void add_generation() {
    ++job_.generations;
    generation_began_ = seconds();
  }

  // The time that `work` takes does not count.
  void leave_out(const std::function<void()>& work) {
    const double before = seconds_running();
    work();
    left_out_ += seconds_running() - before;
  }

  // Since `start`.
  double seconds_running() const { return clock_ ? clock_->seconds() - left_out_ : 0; }
  double seconds_left() const { return 60 * minutes_ - seconds(); }
  double generations_left() const { return generations_ - job_.generations; }
  // The share that is done, given that of the current generation.
  double progress(double of_generation) const {
    return std::max(seconds() / (60 * minutes_), (job_.generations + of_generation) / generations_);
  }
  // The same for the learning rate and growth. A generation's steps are spread over all the time
  // that it took, its games' too, since a short job trains only at its very end.
  double training_progress(double of_generation) const {
    return std::max(std::lerp(generation_began_, seconds(), of_generation) / (60 * minutes_),
                    (job_.generations + of_generation) / generations_);
  }
  // The share of a generation's training that is done, whether its steps or the time end it first.
  double training_share(double of_steps, double training_seconds) const {
    const double left = seconds_left();
    return left > 0 ? std::max(of_steps, training_seconds / (training_seconds + left)) : 1;
  }
  // Infinite if nothing ends the job, or it is too soon to say.
  double expected_seconds_left(double of_generation) const {
    const double done = progress(of_generation);
    return done > 0 ? seconds() * std::max(0.0, 1 - done) / done : kNoLimit;
  }
  JobState state() const { return {job_.limits, seconds(), job_.generations}; }

 private:
  double seconds() const { return job_.seconds + seconds_running(); }

  double minutes_;
  double generations_;
  JobState job_;
  double generation_began_ = 0;
  double left_out_ = 0;
  std::optional<Stopwatch> clock_;
};

}  // namespace keima
