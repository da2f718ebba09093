#pragma once

#include <atomic>
#include <functional>

#include "match/schedule.h"
#include "search/scheduler_pool.h"

namespace keima {

// Plays the games of some pairings that a folder lacks: first those that can share batches, and
// then the rest, each on a thread of its own. The folder must outlive it, and have been enrolled.
class Tournament {
 public:
  Tournament(Conditions conditions, const std::vector<Pairing>& pairings, MatchFolder& folder,
             int threads);

  // True once every game is played. `should_pause` is asked often, on the caller's thread. After a
  // pause, batched games go on at the next call, and others are left for another Tournament.
  bool run(const std::function<bool()>& should_pause);

  int64_t games_to_play() const { return batched_.size() + unbatched_.size(); }
  int64_t games_played() const { return played_; }
  // Of the batched games. Cache hits do not count.
  int64_t evaluations() const { return pool_.evaluations(); }
  double evals_per_second() const;

 private:
  std::unique_ptr<ScheduledGame> next_batched_game();
  void run_tables(const std::function<bool()>& should_pause);
  void store(const SgfGame& game);

  Conditions conditions_;
  MatchFolder& folder_;
  int threads_;
  Schedule batched_;
  Schedule unbatched_;
  std::atomic<int64_t> played_ = 0;
  std::mutex forfeits_mutex_;
  std::map<std::string, int> forfeits_in_a_row_;
  double batched_seconds_ = 0;
  SchedulerPool pool_;
};

}  // namespace keima
