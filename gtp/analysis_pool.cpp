#include "gtp/analysis_pool.h"

#include <algorithm>

#include "gtp/analysis_reply.h"
#include "search/parallel_search.h"

namespace keima {

void AnalysisPool::add(Query query) {
  const auto shared = std::make_shared<const Query>(std::move(query));
  const std::scoped_lock lock(mutex_);
  for (const auto& [turn, priority] : shared->turns)
    waiting_.emplace(priority, Waiting{shared, turn});
  has_changed_.notify_all();
}

void AnalysisPool::terminate(const std::function<bool(const Query&, int turn)>& matches) {
  const std::scoped_lock lock(mutex_);
  for (Task& task : active_) task.is_ending |= matches(*task.query, task.turn);
  std::erase_if(waiting_, [&](const auto& entry) {
    const auto& [query, turn] = entry.second;
    if (!matches(*query, turn)) return false;
    send_(empty_reply(*query, turn));
    return true;
  });
  has_changed_.notify_all();
}

void AnalysisPool::clear_cache() {
  const std::scoped_lock lock(mutex_);
  salt_ = mix(salt_ + 1);
}

void AnalysisPool::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  has_changed_.notify_all();
}

void AnalysisPool::admit() {
  while (std::ssize(active_) < settings_.searches && !waiting_.empty()) {
    Task& task =
        active_.emplace_back(waiting_.extract(waiting_.begin()).mapped(), settings_.search);
    task.traits = evaluator_.traits(task.search.position().shape());
    const Query& query = *task.query;
    SearchPlan plan;
    plan.visits = query.options.visits;
    plan.root.prior_temperature = query.root_temperature * prior_temperature(query.options.width);
    plan.salt = salt_;
    plan.bans = query.bans;
    plan.prunes = true;
    plan.playout_advantage = query.advantage_of(task.search.position().to_move());
    if (query.with_ownership) plan.ownership = OwnershipDetail::root;
    if (query.with_moves_ownership) plan.ownership = OwnershipDetail::each_move;
    task.search.start(std::move(plan));
  }
  for (Task& task : active_)
    task.search.set_memory((int64_t{settings_.search.tree_mb} << 20) / std::ssize(active_));
}

// On a CPU, each batch that is out keeps another core at work.
bool AnalysisPool::has_room(const Task& task, int64_t in_this_batch) {
  const int most = most_leaves_in_a_batch(task.search, task.traits);
  if (task.traits.useful_batch == kAnyBatch) return task.leaves_out < most;
  return in_this_batch < most && task.leaves_out <= task.search.visits() / 2;
}

bool AnalysisPool::gather_one(Task& task, Leaf& leaf) {
  // A visit that needs no evaluation must not keep the other searches waiting.
  for (int attempt = 0; attempt < 16; ++attempt) {
    task.is_ending |=
        task.search.visits() > 1 && task.clock.seconds() >= task.query->options.seconds;
    if (task.is_ending) return false;
    const Search::Gathered gathered = task.search.gather(leaf);
    task.is_ending = gathered == Search::Gathered::done;
    if (gathered != Search::Gathered::visited) return gathered == Search::Gathered::leaf;
  }
  return false;
}

// The searches take turns. A batch has one board size, which is that of its first leaf.
void AnalysisPool::gather(std::vector<Leaf>& leaves, std::vector<Task*>& owners) {
  for (size_t refusals = 0; owners.size() < leaves.size() && refusals < active_.size();) {
    Task& task = active_.front();
    active_.splice(active_.end(), active_, active_.begin());
    const bool fits =
        owners.empty() || task.search.position().shape() == leaves[0].position.shape();
    if (fits && has_room(task, std::ranges::count(owners, &task)) &&
        gather_one(task, leaves[owners.size()])) {
      ++task.leaves_out;
      owners.push_back(&task);
      if (std::ssize(owners) >= task.traits.useful_batch) break;
      refusals = 0;
    } else {
      ++refusals;
    }
  }
  // So that each search, and so each size, comes first in its turn.
  if (owners.empty()) return;
  const auto first = std::ranges::find(active_, owners.front(), [](Task& task) { return &task; });
  active_.splice(active_.end(), active_, active_.begin(), std::next(first));
}

void AnalysisPool::send_replies() {
  std::erase_if(active_, [&](Task& task) {
    const bool is_final = task.is_ending && task.leaves_out == 0;
    const bool has_root = task.search.root() != nullptr;
    const bool is_due = task.search.visits() > 1 &&
                        task.clock.seconds() - task.last_report >= task.query->report_seconds;
    if (is_final || is_due) {
      send_(has_root ? analysis_reply(*task.query, task.turn, task.search, is_final)
                     : empty_reply(*task.query, task.turn));
      task.last_report = task.clock.seconds();
    }
    return is_final;
  });
}

void AnalysisPool::work() {
  std::vector<Leaf> leaves(settings_.batch_size, Leaf(Position(Shape{kMinSize, kMinSize}, {}, 0)));
  std::vector<Task*> owners;
  Batch batch;
  for (std::unique_lock lock(mutex_); !has_failed_; owners.clear(), batch.requests.clear()) {
    admit();
    if (active_.empty() && is_closed_) break;
    gather(leaves, owners);
    send_replies();
    const bool others_will_tell =
        active_.empty()
            ? waiting_.empty() && !is_closed_
            : std::ranges::any_of(active_, [](const Task& task) { return task.leaves_out > 0; });
    if (owners.empty() && others_will_tell) {
      has_changed_.wait(lock);
      continue;
    }
    lock.unlock();
    try {
      for (Leaf& leaf : std::span(leaves).first(owners.size()))
        evaluator_.add(batch, leaf.position, leaf.evaluation, leaf.with_ownership, leaf.salt);
      evaluator_.submit(batch);
      evaluator_.wait(batch);
    } catch (...) {
      lock.lock();
      has_failed_ = true;
      has_changed_.notify_all();
      throw;
    }
    lock.lock();
    for (size_t i = 0; i < owners.size(); ++i) {
      owners[i]->search.absorb(leaves[i]);
      --owners[i]->leaves_out;
    }
    has_changed_.notify_all();
  }
  has_changed_.notify_all();
}

}  // namespace keima
