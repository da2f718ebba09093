#include "train/run/load_meter.h"

#include <algorithm>

namespace keima {

const std::optional<MachineLoad>& LoadMeter::update(int64_t evaluations, bool learner_is_waiting) {
  const double seconds = clock_.seconds();
  if (learner_is_waiting) now_.waiting_seconds += seconds - now_.seconds;
  now_.seconds = seconds;
  now_.evaluations = evaluations;
  // Short at first, to show something soon, and then long enough to span both phases of learning.
  const double interval = std::clamp(seconds / 2, 0.2, 120.0);
  if (start_ && seconds - start_->seconds < interval) return load_;

  now_.busy_seconds = busy_seconds(engine_);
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

}  // namespace keima
