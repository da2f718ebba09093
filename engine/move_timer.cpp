#include "engine/move_timer.h"

#include <algorithm>
#include <utility>

#include "search/early_stop.h"

namespace keima {
namespace {

constexpr double kBatchMemory = 0.9;
// The pass check takes two evaluations, which are slow with a large network.
constexpr double kBatchesToConclude = 2;
// The rate of visits means little at first, and rises as the cache fills.
constexpr int kVisitsToKnowRate = 50;
constexpr double kRateAllowance = 1.2;

}  // namespace

void MoveTimer::start_search(const Search& search) {
  start_ = last_poll_ = stopwatch_.seconds();
  end_ = ++searches_ == 1 ? budget_.usual : std::min(budget_.most, start_ + budget_.usual);
  visits_before_ = search.visits();
}

bool MoveTimer::is_out_of_time(const Search& search) {
  if (budget_.most == kNoLimit) return false;
  const double now = stopwatch_.seconds();
  // A batch that is started must be waited for, and recent ones show how long that takes.
  batch_seconds_ = std::max(now - std::exchange(last_poll_, now), kBatchMemory * batch_seconds_);
  const double left =
      std::min(end_, budget_.most - kBatchesToConclude * batch_seconds_) - now - batch_seconds_;
  if (left <= 0) return true;
  const int visits = search.visits() - visits_before_;
  return stops_early_ && visits >= kVisitsToKnowRate &&
         is_decided(*search.root(), kRateAllowance * left * visits / (now - start_));
}

}  // namespace keima
