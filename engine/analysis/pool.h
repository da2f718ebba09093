#pragma once

#include <atomic>
#include <functional>
#include <list>

#include "base/stopwatch.h"
#include "engine/analysis/queue.h"
#include "engine/ending/finished_game.h"
#include "search/driver.h"
#include "search/report.h"

namespace keima {

struct PoolSettings {
  SearchOptions search;  // Its memory is shared among the searches.
  int searches = 1;
  int batch_size = 1;
  uint64_t seed = 0;
};

// What the search of one turn has found so far.
struct TurnAnalysis {
  const Query& query;
  int turn = 0;
  bool is_final = true;
  // These two are absent for a turn that was terminated before it had a visit.
  const Position* position = nullptr;
  std::optional<SearchReport> report = {};
};

// Searches the turns that queries ask for, several at once and in shared batches. Its threads call
// `work`, which returns when the pool is closed and empty.
class AnalysisPool final : public SearchDriver {
 public:
  using Send = std::function<void(const TurnAnalysis&)>;

  // While `is_backed_up`, it starts no search and sends no interim result. Call `wake` when that
  // ends.
  AnalysisPool(
      Evaluator& evaluator, PoolSettings settings, Send send,
      std::function<bool()> is_backed_up = [] { return false; })
      : SearchDriver(evaluator, settings.batch_size),
        settings_(settings),
        send_(std::move(send)),
        is_backed_up_(std::move(is_backed_up)),
        salt_(mix(settings.seed)) {}

  void add(Query query);
  int64_t waiting_bytes();
  int64_t turns_started();
  // Each such turn still gets its one final result.
  void terminate(const TurnFilter& filter);
  // Later searches share no evaluation with earlier ones.
  void clear_cache();
  // No more will be added.
  void close();

 private:
  // One turn that is being searched.
  struct Task final : SearchJob {
    // Whether the game is finished is asked once the root has been evaluated.
    enum class Counting : uint8_t { to_come, running, done };

    Task(QueryTurn wanted, std::unique_ptr<Search> started, const Evaluator& evaluator)
        : SearchJob(*started, evaluator, /*wants_root_ownership=*/true),
          query(std::move(wanted.query)),
          turn(wanted.turn),
          search(std::move(started)) {}

    bool should_stop() override;
    int batch_quota(const Batching& batching) const override;
    bool may_be_counted() const;
    TurnAnalysis analysis() const;

    std::shared_ptr<const Query> query;
    int turn;
    std::unique_ptr<Search> search;
    Stopwatch clock;
    double last_report = 0;
    Counting counting = Counting::to_come;
    std::optional<FinalCount> count;
    std::atomic<bool> is_terminated = false;
  };

  bool admit(Lock& lock) override;
  bool retire() override;
  void start_next_turn();
  bool count_one(Lock& lock);

  PoolSettings settings_;
  Send send_;
  std::function<bool()> is_backed_up_;
  uint64_t salt_;
  TurnQueue waiting_;
  std::list<Task> active_;
  int64_t turns_started_ = 0;
  bool is_closed_ = false;
};

}  // namespace keima
