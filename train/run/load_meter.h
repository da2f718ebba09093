#pragma once

#include <optional>
#include <vector>

#include "base/stopwatch.h"
#include "net/eval/engine_options.h"

namespace keima {

// How self-play and the learner are using a machine on which both work at once.
struct MachineLoad {
  double evals_per_second = 0;
  std::vector<double> gpu_busy;  // For each, the share of the time that it had inference to do.
  double learner_waiting = 0;    // The share of the time that it had too few new games.
};

class LoadMeter {
 public:
  explicit LoadMeter(EngineOptions engine) : engine_(std::move(engine)) {}

  // Call it often. It gives the load over its last full interval, if one has ended.
  const std::optional<MachineLoad>& update(int64_t evaluations, bool learner_is_waiting);

 private:
  struct Totals {
    double seconds = 0;
    int64_t evaluations = 0;
    double waiting_seconds = 0;
    std::vector<double> busy_seconds;
  };

  EngineOptions engine_;
  Stopwatch clock_;
  Totals now_;
  std::optional<Totals> start_;
  std::optional<MachineLoad> load_;
};

}  // namespace keima
