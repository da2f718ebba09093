#include "search/scheduler_pool.h"

#include <chrono>
#include <thread>

#include "base/parallel.h"

namespace keima {

SchedulerPool::SchedulerPool(const Scheduler::NextGame& next_game, int threads, int batch_size,
                             int64_t games)
    : fair_share_(std::max<int64_t>(games - 1, 0) / (2 * threads) + 1) {
  set_batch_size(batch_size);
  for (int i = 0; i < threads; ++i)
    schedulers_.push_back(std::make_unique<Scheduler>(next_game, batch_size_));
}

void SchedulerPool::set_batch_size(int batch_size) {
  batch_size_ = static_cast<int>(std::min<int64_t>(batch_size, fair_share_));
}

bool SchedulerPool::run(const std::function<bool()>& should_pause) {
  const int threads = static_cast<int>(schedulers_.size());
  std::atomic<bool> paused = false;
  std::atomic<int> playing = threads;
  run_parallel(threads, [&](int index, const std::atomic<bool>& failed) {
    const auto goes_on = [&] {
      if (index == 0 && !paused && should_pause()) paused = true;
      return !paused && !failed;
    };
    Scheduler& scheduler = *schedulers_[index];
    while (goes_on()) {
      scheduler.set_batch_size(batch_size_);
      if (!scheduler.step()) break;
      evaluations_ += scheduler.take_evaluation_count();
    }
    scheduler.drain();
    evaluations_ += scheduler.take_evaluation_count();
    --playing;
    // The caller's thread keeps asking while the others finish their last games.
    while (index == 0 && playing > 0 && goes_on()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
  return !paused;
}

}  // namespace keima
