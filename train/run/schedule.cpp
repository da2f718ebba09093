#include "train/run/schedule.h"

#include <algorithm>
#include <cmath>

namespace keima {
namespace {

// A larger network costs time at once and pays later, so late in a job it waits for the next.
constexpr double kLatestGrowth = 0.65;
// It learns from the replay window, which is empty when a run starts from a lone network.
constexpr double kLeastFullnessToGrow = 0.5;
constexpr double kLeastReuseShare = 1.0 / 3;
constexpr double kLeastRateShare = 0.1;
// These two are shares of the job's minutes.
constexpr double kLongestGathering = 0.08;
constexpr double kLongestUntimedTraining = 0.1;

}  // namespace

bool TrainingSchedule::is_worth_training(int64_t new_rows) const {
  const bool takes_any = state_.totals.generation == 0 || state_.checkpoint.samples_owed > 0;
  return new_rows > 0 && (takes_any || 2 * new_rows >= settings_.train.generation_rows);
}

bool TrainingSchedule::has_enough_rows(int64_t new_rows, double gathering_seconds,
                                       double seconds_left) const {
  if (new_rows >= state_.stage.generation_rows) return true;
  // A short job of an old run, perhaps on a larger board, still gets several generations.
  if (new_rows >= settings_.train.generation_rows &&
      gathering_seconds > kLongestGathering * 60 * settings_.train.minutes) {
    return true;
  }
  return is_worth_training(new_rows) &&
         seconds_left < seconds_to_train(new_rows, gathering_seconds);
}

// Before training has been timed, it is taken to need as long as the rows did. That guess has a
// limit, because rows can be slow to come on a large board or from late workers.
double TrainingSchedule::seconds_to_train(int64_t new_rows, double gathering_seconds) const {
  const double speed = state_.checkpoint.samples_per_second;
  if (speed > 0)
    return static_cast<double>(steps_for(new_rows, false) * settings_.train.batch_size) / speed;
  return std::min(gathering_seconds, kLongestUntimedTraining * 60 * settings_.train.minutes);
}

std::optional<NetworkSize> TrainingSchedule::growth(double progress) const {
  const std::optional<NetworkSize> size = growable_size(state_.checkpoint.network);
  if (!size || progress > kLatestGrowth) return std::nullopt;
  const NetworkSize least = window_.fullness() < kLeastFullnessToGrow
                                ? NetworkSize{settings_.net.blocks, settings_.net.channels}
                                : state_.stage.network;
  const NetworkSize wanted = {std::max(size->blocks, least.blocks),
                              std::max(size->channels, least.channels)};
  return wanted == size ? std::nullopt : std::optional(wanted);
}

int64_t TrainingSchedule::steps_for(int64_t new_rows, bool with_extra_pass) const {
  // Without this cut, the first rows of a filling window would be used far more often than others.
  double samples = settings_.train.reuse * static_cast<double>(new_rows) *
                   std::max(window_.fullness(), kLeastReuseShare);
  samples += static_cast<double>(state_.checkpoint.samples_owed);
  if (with_extra_pass) samples += static_cast<double>(window_.size());
  return std::max<int64_t>(1, std::llround(samples / settings_.train.batch_size));
}

double TrainingSchedule::peak_learning_rate() const {
  return state_.stage.learning_rate * rate_share_while_filling(window_.fullness());
}

double rate_share(const TrainOptions& options, int64_t steps, double progress) {
  const double rise = std::min(1.0, static_cast<double>(steps + 1) / (options.warmup_steps + 1));
  const double left = std::max(0.0, 1 - progress);
  const double fall = left < options.decay_share
                          ? std::lerp(options.final_rate, 1.0, left / options.decay_share)
                          : 1;
  return rise * fall;
}

double rate_share_while_filling(double window_fullness) {
  return std::max(window_fullness, kLeastRateShare);
}

}  // namespace keima
