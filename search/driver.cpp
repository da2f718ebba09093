#include "search/driver.h"

#include <algorithm>

#include "base/parallel.h"

namespace keima {
namespace {

// Terminal visits need no evaluation, so without a limit a search could keep the lock for ever.
constexpr int kMostTerminalVisitsPerBatch = 256;

class SingleSearch final : public SearchJob, public SearchDriver {
 public:
  SingleSearch(Search& search, Evaluator& evaluator, int batch_size,
               const std::function<bool()>& should_stop)
      : SearchJob(search, evaluator),
        SearchDriver(evaluator, batch_size),
        should_stop_(should_stop) {
    add_job(*this);
  }

 private:
  bool should_stop() override { return should_stop_(); }
  bool admit(Lock& /*lock*/) override { return !is_finished(); }

  const std::function<bool()>& should_stop_;
};

}  // namespace

int SearchJob::batch_quota(const Batching& batching) const {
  return batching.quota(search_.visits(), search_.planned_visits(), in_flight_);
}

void SearchDriver::work() {
  Leaves leaves;
  const auto hand_back = [&](auto give_to_search) {
    for (size_t i = 0; i < leaves.owners.size(); ++i) {
      std::invoke(give_to_search, leaves.owners[i]->search_, leaves.storage[i]);
      --leaves.owners[i]->in_flight_;
    }
    leaves.owners.clear();
    notify();
  };
  Lock lock = take_lock();
  ++threads_;
  try {
    while (!is_abandoned_ && admit(lock) && !is_abandoned_) {
      const bool has_advanced = gather(leaves);
      if (!retire() && !has_advanced) {
        has_changed_.wait(lock);
        continue;
      }
      lock.unlock();
      evaluate(leaves);
      lock.lock();
      hand_back(&Search::absorb);
    }
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    is_abandoned_ = true;
    forget_collisions();
    hand_back(&Search::cancel);
    throw;
  }
  notify();
}

void SearchDriver::abandon() {
  is_abandoned_ = true;
  wake();
}

void SearchDriver::wake() {
  const Lock lock = take_lock();
  notify();
}

// Gives false if every search is stopped, or waits for leaves that other threads hold. A batch has
// one board size, which is that of its first leaf.
bool SearchDriver::gather(Leaves& leaves) {
  const std::vector<SearchJob*>& owners = leaves.owners;
  for (SearchJob* job : jobs_) {
    const Batching batching = batching_for(*job);
    job->quota_left_ = std::min(job->batch_quota(batching), batching.most_leaves());
    job->collisions_left_ = batching.shares_limit() ? job->quota_left_ : 0;
  }
  bool has_advanced = false;
  int room = kAnyBatch;
  int terminal_visits = 0;
  for (size_t refusals = 0; std::ssize(owners) < room && refusals < jobs_.size() &&
                            terminal_visits < kMostTerminalVisitsPerBatch;) {
    SearchJob& job = *jobs_.front();
    jobs_.splice(jobs_.end(), jobs_, jobs_.begin());
    const bool fits =
        owners.empty() || job.search_.position().shape() == leaves.storage[0].position.shape();
    const Search::Gathered gathered = fits && !job.is_stopped_ && job.quota_left_ > 0
                                          ? gather_one(job, leaves)
                                          : Search::Gathered::blocked;
    refusals = gathered == Search::Gathered::blocked ? refusals + 1 : 0;
    has_advanced |= gathered != Search::Gathered::blocked;
    if (gathered == Search::Gathered::visited) ++terminal_visits;
    if (gathered == Search::Gathered::leaf) room = batching_for(job).most_leaves();
  }
  forget_collisions();
  // Each search, and so each board size, comes first in its turn.
  if (!owners.empty()) {
    const auto first = std::ranges::find(jobs_, owners.front());
    jobs_.splice(jobs_.end(), jobs_, jobs_.begin(), std::next(first));
  }
  return has_advanced;
}

void SearchDriver::forget_collisions() {
  for (SearchJob* job : jobs_) job->search_.forget_collisions();
}

Search::Gathered SearchDriver::gather_one(SearchJob& job, Leaves& leaves) {
  if (leaves.storage.size() == leaves.owners.size())
    leaves.storage.emplace_back(job.search_.position());
  Leaf& leaf = leaves.storage[leaves.owners.size()];
  Search::Gathered gathered = job.search_.gather(leaf);
  while (gathered == Search::Gathered::blocked && job.collisions_left_-- > 0 &&
         job.search_.count_collision(leaf)) {
    gathered = job.search_.gather(leaf);
  }
  if (gathered == Search::Gathered::blocked) return gathered;
  if (gathered == Search::Gathered::leaf) {
    leaf.with_ownership |= job.wants_root_ownership_ && job.search_.root() == nullptr;
    leaves.owners.push_back(&job);
    ++job.in_flight_;
    --job.quota_left_;
  }
  job.is_stopped_ = gathered == Search::Gathered::done || job.should_stop();
  return gathered;
}

void SearchDriver::evaluate(Leaves& leaves) const {
  if (leaves.owners.empty()) return;
  leaves.batch.requests.clear();
  for (Leaf& leaf : std::span(leaves.storage).first(leaves.owners.size()))
    evaluator_.add(leaves.batch, leaf.position, leaf.evaluation, leaf.with_ownership, leaf.salt,
                   leaf.playout_advantage);
  evaluator_.submit(leaves.batch);
  evaluator_.wait(leaves.batch);
  for (size_t i = 0; i < leaves.owners.size(); ++i)
    leaves.owners[i]->search_.find_priors(leaves.storage[i]);
}

void run_search(Search& search, Evaluator& evaluator, Parallelism parallelism,
                const std::function<bool()>& should_stop) {
  SingleSearch driver(search, evaluator, parallelism.batch_size, should_stop);
  run_parallel(parallelism.threads, [&](int, const std::atomic<bool>&) { driver.work(); });
}

}  // namespace keima
