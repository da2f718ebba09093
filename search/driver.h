#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>

#include "net/eval/evaluator.h"
#include "search/leaf_quota.h"
#include "search/search.h"

namespace keima {

// A started search, for as long as a driver runs it. The driver's lock guards it.
class SearchJob {
 public:
  SearchJob(Search& search, const Evaluator& evaluator, bool wants_root_ownership = false)
      : search_(search),
        evaluator_(evaluator.capabilities(search.position().shape())),
        wants_root_ownership_(wants_root_ownership) {}
  virtual ~SearchJob() = default;

  // No more leaves are gathered, but those in flight still come back.
  void stop() { is_stopped_ = true; }
  bool is_finished() const { return is_stopped_ && in_flight_ == 0; }

 protected:
  // It is asked after each leaf or terminal visit, so the root always gets its evaluation.
  virtual bool should_stop() = 0;
  // The most leaves that the next batch may take from this search.
  virtual int batch_quota(const Batching& batching) const;

  int in_flight() const { return in_flight_; }

 private:
  friend class SearchDriver;

  Search& search_;
  Capabilities evaluator_;
  bool wants_root_ownership_;
  int in_flight_ = 0;
  // These two are for the batch that is being gathered.
  int quota_left_ = 0;
  int collisions_left_ = 0;
  bool is_stopped_ = false;
};

// Runs searches on any number of threads. Each thread gathers a batch of leaves from the searches
// in turn, evaluates it while the other threads use the trees, and absorbs the results. A subclass
// decides which searches run. With one thread, the same searches always get the same leaves.
class SearchDriver {
 public:
  // The batch size is the most leaves that each thread evaluates at once, or kAutomaticBatch.
  SearchDriver(Evaluator& evaluator, int batch_size)
      : evaluator_(evaluator), batch_size_(batch_size) {}
  virtual ~SearchDriver() = default;

  // Searches on the calling thread until no work is left. If one thread throws, all return.
  void work();
  // Makes every thread return as soon as its batch is back.
  void abandon();
  // Makes the waiting threads look for work again.
  void wake();

 protected:
  using Lock = std::unique_lock<std::mutex>;

  // Comes before each batch, to add jobs. It may release the lock for slow work. It gives false
  // when no work is left.
  virtual bool admit(Lock& lock) = 0;
  // Comes after each batch is gathered, to remove finished jobs. It gives true if it removed any.
  virtual bool retire() { return false; }

  Evaluator& evaluator() const { return evaluator_; }
  bool is_abandoned() const { return is_abandoned_; }
  Lock take_lock() { return Lock(mutex_); }
  // These three need the lock. A job must be finished before it is removed.
  void add_job(SearchJob& job) { jobs_.push_back(&job); }
  void remove_job(SearchJob& job) { jobs_.remove(&job); }
  void notify() { has_changed_.notify_all(); }

 private:
  // The batch of one thread. `owners` has the job of each leaf that is in use.
  struct Leaves {
    std::vector<Leaf> storage;
    std::vector<SearchJob*> owners;
    Batch batch;
  };

  Batching batching_for(const SearchJob& job) const {
    return {batch_size_, job.evaluator_.useful_batch, job.evaluator_.is_gpu, threads_};
  }
  bool gather(Leaves& leaves);
  void forget_collisions();
  static Search::Gathered gather_one(SearchJob& job, Leaves& leaves);
  void evaluate(Leaves& leaves) const;

  Evaluator& evaluator_;
  int batch_size_;
  std::mutex mutex_;
  int threads_ = 0;  // Those that have called `work`.
  std::condition_variable has_changed_;
  std::list<SearchJob*> jobs_;  // The next to give a leaf is first.
  std::atomic<bool> is_abandoned_ = false;
};

struct Parallelism {
  int threads = 1;
  int batch_size = 1;  // As for a SearchDriver.
};

// Drives one started search until it is done, or until `should_stop` once the root has its visit.
void run_search(
    Search& search, Evaluator& evaluator, Parallelism parallelism,
    const std::function<bool()>& should_stop = [] { return false; });

}  // namespace keima
