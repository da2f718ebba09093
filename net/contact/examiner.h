#pragma once

#include <functional>

#include "net/backend/device_queue.h"
#include "net/contact/reference.h"
#include "net/contact/trial.h"

namespace keima {

// Checks and times candidates for one kind of network, in this process.
class Examiner {
 public:
  // It times ever larger batches on a board for at most `seconds_per_board`. `on_step` is called
  // after each piece of work, so that a watcher can tell slow from hung.
  Examiner(const Model& structure, DeviceKind kind, double seconds_per_board,
           std::function<void()> on_step);

  // An error of the device becomes the verdict.
  Trial examine(const Candidate& candidate, DeviceQueue& queue);

 private:
  class Sitting;

  Model model_;
  Model earlier_model_;  // With other weights.
  CpuReference reference_;
  bool is_brief_;
  double seconds_per_board_;
  std::function<void()> on_step_;
};

}  // namespace keima
