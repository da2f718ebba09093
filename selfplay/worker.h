#pragma once

#include <atomic>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <mutex>

#include "search/scheduler_pool.h"
#include "selfplay/selfplay_game.h"

namespace keima {

struct SelfplayCounts {
  int64_t games = 0;
  int64_t positions = 0;
  int64_t evaluations = 0;  // Cache hits do not count.
};

// A record's id changes with each move, so a game in progress is known by a key, which does not.
using GamesByKey = std::map<uint64_t, GameRecord>;
using KeyedGameSink = std::function<void(uint64_t key, const GameRecord&)>;

// Plays self-play games on several threads. Game number i depends on the seed and i alone, unless
// it has resumed some.
class Worker {
 public:
  // Any thread may call the source. Calls to the sink come one at a time.
  Worker(SelfplaySettings settings, int threads, uint64_t seed, NetworkSource source,
         KeyedGameSink sink, int64_t max_games = std::numeric_limits<int64_t>::max());
  Worker(SelfplaySettings settings, int threads, uint64_t seed, NetworkSource source, GameSink sink,
         int64_t max_games = std::numeric_limits<int64_t>::max());

  // These two are as in SchedulerPool.
  void set_batch_size(int games) { pool_.set_batch_size(games); }
  bool run(const std::function<bool()>& should_pause) { return pool_.run(should_pause); }

  SelfplayCounts counts() const { return {games_, positions_, pool_.evaluations()}; }

  // These three may be called only between calls to `run`.
  // Plays these games on before it starts any new one.
  void resume(const GamesByKey& games);
  // How many of those it has yet to turn to.
  int64_t waiting() const { return std::ssize(waiting_); }
  // The games in progress, and those that wait.
  GamesByKey unfinished() const;

 private:
  class Game;

  std::unique_ptr<ScheduledGame> next_game();
  void finish(uint64_t key, const GameRecord& game);

  SelfplaySettings settings_;
  uint64_t seed_;
  uint64_t key_seed_ = fresh_seed();
  int64_t max_games_;
  NetworkSource source_;
  KeyedGameSink sink_;
  std::mutex sink_mutex_;
  std::mutex games_mutex_;  // For the next two.
  std::deque<std::pair<uint64_t, GameRecord>> waiting_;
  std::map<uint64_t, const SelfplayGame*> playing_;
  std::atomic<int64_t> started_ = 0;
  std::atomic<int64_t> games_ = 0;
  std::atomic<int64_t> positions_ = 0;
  SchedulerPool pool_;
};

}  // namespace keima
