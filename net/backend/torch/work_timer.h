#pragma once

#include <c10/core/Event.h>
#include <c10/core/Stream.h>

#include <optional>

#include "base/stopwatch.h"

namespace keima {

// For how long a card works on one shape of batch. The time between two events also holds the gaps
// in which the card waited for the host's next launch. A batch has no gaps if all its launches were
// queued before the card began it, so the last such batch bounds the others.
class WorkEstimate {
 public:
  // For how long to hold the card back before the next batch, so that it has no gaps. This is 0
  // once one such batch has been seen.
  double delay_seconds() const;
  // Gives the batch's working time.
  double add(double launch_seconds, double card_seconds, bool is_gapless);

 private:
  int batches_ = 0;
  double launch_seconds_ = 0;
  std::optional<double> gapless_seconds_;
};

// Marks the start and the end of one batch on a stream, which must be the thread's current one.
class WorkTimer {
 public:
  void start(c10::Stream stream, const WorkEstimate& estimate);
  void stop(c10::Stream stream);
  bool is_finished() const { return !end_ || end_->query(); }
  // For a batch that is finished.
  double working_seconds(WorkEstimate& estimate) const;

 private:
  // A CPU has no events, and does its work as it is launched.
  std::optional<c10::Event> start_;
  std::optional<c10::Event> end_;
  Stopwatch launching_;
  double launch_seconds_ = 0;
  bool is_gapless_ = false;
};

}  // namespace keima
