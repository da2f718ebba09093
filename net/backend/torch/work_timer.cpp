#include "net/backend/torch/work_timer.h"

#include <algorithm>

#ifdef KEIMA_CUDA_GRAPHS
#include <ATen/cuda/Sleep.h>
#endif

namespace keima {
namespace {

// The host's time varies, so one delay may be too short.
constexpr int kDelayedBatches = 3;
constexpr double kLongestDelay = 0.02;

// Only a build with CUDA's libraries can do this.
void hold_card_back([[maybe_unused]] double seconds) {
#ifdef KEIMA_CUDA_GRAPHS
  constexpr double kCyclesPerSecond = 2e9;
  if (seconds > 0) at::cuda::sleep(static_cast<int64_t>(seconds * kCyclesPerSecond));
#endif
}

}  // namespace

double WorkEstimate::delay_seconds() const {
  if (gapless_seconds_ || batches_ > kDelayedBatches) return 0;
  return std::min(2 * launch_seconds_, kLongestDelay);
}

double WorkEstimate::add(double launch_seconds, double card_seconds, bool is_gapless) {
  batches_ = std::min(batches_, kDelayedBatches) + 1;
  launch_seconds_ = launch_seconds;
  if (is_gapless) gapless_seconds_ = card_seconds;
  return std::min(card_seconds, gapless_seconds_.value_or(card_seconds));
}

void WorkTimer::start(c10::Stream stream, const WorkEstimate& estimate) {
  launching_ = {};
  if (stream.device().is_cpu()) return;
  // Torch's own kind of event has no clock.
  if (!start_) start_.emplace(stream.device_type(), c10::EventFlag::BACKEND_DEFAULT);
  if (!end_) end_.emplace(stream.device_type(), c10::EventFlag::BACKEND_DEFAULT);
  hold_card_back(estimate.delay_seconds());
  start_->record(stream);
}

void WorkTimer::stop(c10::Stream stream) {
  launch_seconds_ = launching_.seconds();
  if (!start_ || !end_) return;
  end_->record(stream);
  is_gapless_ = !start_->query();
}

double WorkTimer::working_seconds(WorkEstimate& estimate) const {
  if (!start_ || !end_) return launch_seconds_;
  return estimate.add(launch_seconds_, start_->elapsedTime(*end_) / 1000, is_gapless_);
}

}  // namespace keima
