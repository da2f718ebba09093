#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <mutex>

#include "selfplay/scheduler_pool.h"
#include "selfplay/selfplay_game.h"

namespace keima {

struct SelfplayCounts {
  int64_t games = 0;
  int64_t positions = 0;
  int64_t evaluations = 0;  // Cache hits do not count.
};

// Plays self-play games on several threads. Game number i depends on the seed and i alone.
class Worker {
 public:
  // Any thread may call the source. Calls to the sink come one at a time.
  Worker(SelfplaySettings settings, int threads, uint64_t seed, NetworkSource source, GameSink sink,
         int64_t max_games = std::numeric_limits<int64_t>::max());

  // As SchedulerPool::run.
  void run(const std::function<bool()>& should_pause) { pool_.run(should_pause); }

  SelfplayCounts counts() const { return {games_, positions_, pool_.evaluations()}; }

 private:
  std::unique_ptr<ScheduledGame> next_game();

  SelfplaySettings settings_;
  uint64_t seed_;
  int64_t max_games_;
  NetworkSource source_;
  GameSink sink_;
  std::mutex sink_mutex_;
  std::atomic<int64_t> started_ = 0;
  std::atomic<int64_t> games_ = 0;
  std::atomic<int64_t> positions_ = 0;
  SchedulerPool pool_;
};

}  // namespace keima
