#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>

#include "base/stopwatch.h"
#include "gtp/analysis_query.h"
#include "net/evaluator.h"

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

  AnalysisPool(Evaluator& evaluator, PoolSettings settings, Send send)
      : evaluator_(evaluator), settings_(settings), send_(std::move(send)) {}

  void add(Query query);
  // Each such turn still gets its one final reply.
  void terminate(const std::function<bool(const Query&, int turn)>& matches);
  // Later searches share no evaluation with earlier ones.
  void clear_cache();
  // No more will be added.
  void close();
  // Searches on the calling thread until the pool is closed and empty. Any number may call it. If
  // the network fails in one, all return.
  void work();

 private:
  struct Waiting {
    std::shared_ptr<const Query> query;
    int turn = 0;
  };
  struct Task {
    Task(Waiting wanted, const SearchOptions& options)
        : query(std::move(wanted.query)),
          turn(wanted.turn),
          search(query->position_at(turn), options) {}

    std::shared_ptr<const Query> query;
    int turn;
    Search search;
    Traits traits;
    Stopwatch clock;
    double last_report = 0;
    int leaves_out = 0;
    bool is_ending = false;
  };

  void admit();
  static bool has_room(const Task& task, int64_t in_this_batch);
  bool gather_one(Task& task, Leaf& leaf);
  void gather(std::vector<Leaf>& leaves, std::vector<Task*>& owners);
  void send_replies();

  Evaluator& evaluator_;
  PoolSettings settings_;
  Send send_;
  std::mutex mutex_;
  std::condition_variable has_changed_;
  std::multimap<int64_t, Waiting, std::greater<>> waiting_;  // By priority, and then by age.
  std::list<Task> active_;
  uint64_t salt_ = 0;
  bool is_closed_ = false;
  bool has_failed_ = false;
};

}  // namespace keima
