#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "search/scheduler.h"

namespace keima {

// A Scheduler for each thread, all drawing on one supply of games.
class SchedulerPool {
 public:
  // Any thread may call `next_game`, which gives about `games` in all.
  SchedulerPool(const Scheduler::NextGame& next_game, int threads, int batch_size, int64_t games);

  // Plays until all games have ended, which gives true, or until `should_pause`, which is asked
  // often and on the caller's thread. Games in progress go on at the next call.
  bool run(const std::function<bool()>& should_pause);

  // Any thread may call this, at any time.
  void set_batch_size(int batch_size);

  // Cache hits do not count.
  int64_t evaluations() const { return evaluations_; }

 private:
  int64_t fair_share_;  // With few games to play, the first thread must not take them all.
  std::atomic<int> batch_size_ = 0;
  std::atomic<int64_t> evaluations_ = 0;
  std::vector<std::unique_ptr<Scheduler>> schedulers_;
};

}  // namespace keima
