#include "search/parallel_search.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/parallel.h"

namespace keima {
namespace {

class SharedSearch {
 public:
  SharedSearch(Search& search, Evaluator& evaluator, const std::function<bool()>& should_stop)
      : search_(search),
        evaluator_(evaluator),
        capabilities_(evaluator.capabilities(search.position().shape())),
        should_stop_(should_stop) {}

  void work(int batch_size) {
    std::unique_lock lock(mutex_);
    std::vector<Leaf> storage(batch_size, Leaf(search_.position()));
    Batch batch;
    while (!stopped_) {
      const std::span<Leaf> leaves = gather(storage);
      if (leaves.empty()) {
        if (!stopped_) leaves_returned_.wait(lock);
        continue;
      }
      lock.unlock();
      try {
        evaluate(leaves, batch);
      } catch (...) {
        lock.lock();
        for (const Leaf& leaf : leaves) search_.cancel(leaf);
        stopped_ = true;
        leaves_returned_.notify_all();
        throw;
      }
      lock.lock();
      for (Leaf& leaf : leaves) search_.absorb(leaf);
      leaves_returned_.notify_all();
    }
  }

 private:
  // Gives none only if the search has stopped, or other threads hold the leaves that it waits for.
  std::span<Leaf> gather(std::span<Leaf> storage) {
    const size_t wanted =
        std::min<size_t>(storage.size(), most_leaves_in_a_batch(search_, capabilities_));
    size_t count = 0;
    while (count < wanted && !stopped_) {
      const Search::Gathered gathered = search_.gather(storage[count]);
      if (gathered == Search::Gathered::blocked) break;
      if (gathered == Search::Gathered::leaf) ++count;
      stopped_ = gathered == Search::Gathered::done || should_stop_();
    }
    return storage.first(count);
  }

  void evaluate(std::span<Leaf> leaves, Batch& batch) const {
    batch.requests.clear();
    for (Leaf& leaf : leaves)
      evaluator_.add(batch, leaf.position, leaf.evaluation, leaf.with_ownership, leaf.salt,
                     leaf.playout_advantage);
    evaluator_.submit(batch);
    evaluator_.wait(batch);
    for (Leaf& leaf : leaves) search_.find_priors(leaf);
  }

  Search& search_;
  Evaluator& evaluator_;
  Capabilities capabilities_;
  const std::function<bool()>& should_stop_;
  std::mutex mutex_;
  std::condition_variable leaves_returned_;
  bool stopped_ = false;
};

}  // namespace

void run_search(Search& search, Evaluator& evaluator, Parallelism parallelism,
                const std::function<bool()>& should_stop) {
  SharedSearch shared(search, evaluator, should_stop);
  run_parallel(parallelism.threads,
               [&](int, const std::atomic<bool>&) { shared.work(parallelism.batch_size); });
}

}  // namespace keima
