#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>

#include "base/stopwatch.h"
#include "engine/ending/finished_game.h"
#include "gtp/analysis/queue.h"
#include "net/eval/evaluator.h"

namespace keima {

struct PoolSettings {
  SearchOptions search;  // Its memory is shared among the searches.
  int searches = 1;
  int batch_size = 1;
};

// The turns that queries have asked for. Several are searched at once, in shared batches.
class AnalysisPool {
 public:
  using Send = std::function<void(const Json&)>;

  // While `is_backed_up`, it starts no search and sends no interim reply. Call `wake` when that
  // ends.
  AnalysisPool(
      Evaluator& evaluator, PoolSettings settings, Send send,
      std::function<bool()> is_backed_up = [] { return false; })
      : evaluator_(evaluator),
        settings_(settings),
        send_(std::move(send)),
        is_backed_up_(std::move(is_backed_up)) {}

  void add(Query query);
  int64_t waiting_bytes();
  int64_t turns_started();
  // Each such turn still gets its one final reply.
  void terminate(const TurnFilter& filter);
  void wake();
  // Later searches share no evaluation with earlier ones.
  void clear_cache();
  // No more will be added.
  void close();
  // Makes all that work return, with no more replies.
  void abandon();
  // Searches on the calling thread until the pool is closed and empty. Any number may call it. If
  // one throws, the pool is abandoned.
  void work();

 private:
  struct Task {
    // Whether the game is finished is asked once the root has been evaluated.
    enum class Counting : uint8_t { to_come, running, done };

    Task(std::pair<QueryTurn, Position> wanted, const SearchOptions& options)
        : query(std::move(wanted.first.query)),
          turn(wanted.first.turn),
          search(std::move(wanted.second), options) {}

    std::shared_ptr<const Query> query;
    int turn;
    Search search;
    Capabilities capabilities;
    Stopwatch clock;
    double last_report = 0;
    int leaves_out = 0;
    Counting counting = Counting::to_come;
    std::optional<FinalCount> count;
    std::atomic<bool> is_terminated = false;
    bool is_ending = false;
  };

  void admit();
  static bool has_room(const Task& task, int64_t in_this_batch);
  bool gather_one(Task& task, Leaf& leaf);
  void gather(std::vector<Leaf>& leaves, std::vector<Task*>& owners);
  bool count_one(std::unique_lock<std::mutex>& lock);
  void send_replies();
  void work_until_done();

  Evaluator& evaluator_;
  PoolSettings settings_;
  Send send_;
  std::function<bool()> is_backed_up_;
  std::mutex mutex_;
  std::condition_variable has_changed_;
  TurnQueue waiting_;
  std::list<Task> active_;
  int64_t turns_started_ = 0;
  uint64_t salt_ = 0;
  bool is_closed_ = false;
  bool is_abandoned_ = false;
};

}  // namespace keima
