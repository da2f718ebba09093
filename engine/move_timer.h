#pragma once

#include "base/stopwatch.h"
#include "engine/clock.h"
#include "search/search.h"

namespace keima {

// Says when the searches for one move must end, to keep within its budget.
class MoveTimer {
 public:
  // The stopwatch was started with the move.
  MoveTimer(TimeBudget budget, Stopwatch stopwatch, bool stops_early)
      : budget_(budget), stopwatch_(stopwatch), stops_early_(stops_early) {}

  void start_search(const Search& search);
  // Ask it once for each batch or more often. It is never true if the budget has no limit.
  bool is_out_of_time(const Search& search);

 private:
  TimeBudget budget_;
  Stopwatch stopwatch_;
  bool stops_early_;
  int searches_ = 0;
  int visits_before_ = 0;
  double batch_seconds_ = 0;
  // These three are times on the stopwatch, for the present search.
  double start_ = 0;
  double end_ = 0;
  double last_poll_ = 0;
};

}  // namespace keima
