#include "gtp/analysis/pool.h"

#include <algorithm>

#include "gtp/analysis/reply.h"
#include "search/parallel_search.h"

namespace keima {

void AnalysisPool::add(Query query) {
  const std::scoped_lock lock(mutex_);
  waiting_.add(std::move(query));
  has_changed_.notify_all();
}

int64_t AnalysisPool::waiting_bytes() {
  const std::scoped_lock lock(mutex_);
  return waiting_.bytes();
}

int64_t AnalysisPool::turns_started() {
  const std::scoped_lock lock(mutex_);
  return turns_started_;
}

void AnalysisPool::terminate(const TurnFilter& filter) {
  const std::scoped_lock lock(mutex_);
  for (Task& task : active_) {
    if (filter.matches(*task.query, task.turn)) task.is_ending = task.is_terminated = true;
  }
  for (const auto& [query, turn] : waiting_.remove(filter)) send_(empty_reply(*query, turn));
  has_changed_.notify_all();
}

void AnalysisPool::wake() {
  const std::scoped_lock lock(mutex_);
  has_changed_.notify_all();
}

void AnalysisPool::abandon() {
  const std::scoped_lock lock(mutex_);
  is_abandoned_ = true;
  for (Task& task : active_) task.is_terminated = true;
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
  while (std::ssize(active_) < settings_.searches && !waiting_.empty() && !is_backed_up_()) {
    Task& task = active_.emplace_back(waiting_.pop(), settings_.search);
    ++turns_started_;
    task.capabilities = evaluator_.capabilities(task.search.position().shape());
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
  const int most = most_leaves_in_a_batch(task.search, task.capabilities);
  if (task.capabilities.useful_batch == kAnyBatch) return task.leaves_out < most;
  return in_this_batch < most && task.leaves_out <= task.search.visits() / 2;
}

bool AnalysisPool::gather_one(Task& task, Leaf& leaf) {
  // A visit that needs no evaluation must not keep the other searches waiting.
  for (int attempt = 0; attempt < 16; ++attempt) {
    task.is_ending |=
        task.search.visits() > 1 && task.clock.seconds() >= task.query->options.seconds;
    if (task.is_ending) return false;
    const Search::Gathered gathered = task.search.gather(leaf);
    if (task.search.root() == nullptr) leaf.with_ownership = true;  // For may_be_finished.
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
      if (std::ssize(owners) >= task.capabilities.useful_batch) break;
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

// True if it has let go of the lock.
bool AnalysisPool::count_one(std::unique_lock<std::mutex>& lock) {
  for (Task& task : active_) {
    if (task.counting != Task::Counting::to_come || task.search.root() == nullptr) continue;
    const Position& position = task.search.position();
    task.counting = Task::Counting::done;
    const bool goes_on = std::ranges::any_of(std::span(task.query->moves).subspan(task.turn),
                                             [](Turn turn) { return !turn.move.is_pass(); });
    if (goes_on ||
        task.query->bans.forbids(position.shape(), {position.to_move(), Move::pass()}, 0) ||
        !may_be_finished(position, task.search.ownership().mean()))
      continue;
    task.counting = Task::Counting::running;
    lock.unlock();
    // A game that is over has no answer but its count, so no time limit applies to it.
    std::optional<FinalCount> count = final_count(position, evaluator_, settings_.search, [&] {
      return task.is_terminated ||
             (!position.is_over() && task.clock.seconds() >= task.query->options.seconds);
    });
    lock.lock();
    task.count = std::move(count);
    task.counting = Task::Counting::done;
    has_changed_.notify_all();
    return true;
  }
  return false;
}

void AnalysisPool::send_replies() {
  std::erase_if(active_, [&](Task& task) {
    const bool has_root = task.search.root() != nullptr;
    if (has_root && task.counting != Task::Counting::done) return false;
    const bool is_final = task.is_ending && task.leaves_out == 0;
    const bool is_due = task.search.visits() > 1 &&
                        task.clock.seconds() - task.last_report >= task.query->report_seconds;
    if (is_final || (is_due && !is_backed_up_())) {
      send_(has_root ? analysis_reply(*task.query, task.turn, task.search, task.count, is_final)
                     : empty_reply(*task.query, task.turn));
      task.last_report = task.clock.seconds();
    }
    return is_final;
  });
}

void AnalysisPool::work() {
  try {
    work_until_done();
  } catch (...) {
    abandon();
    throw;
  }
}

void AnalysisPool::work_until_done() {
  std::vector<Leaf> leaves(settings_.batch_size, Leaf(Position(Shape{kMinSize, kMinSize}, {}, 0)));
  std::vector<Task*> owners;
  Batch batch;
  for (std::unique_lock lock(mutex_); !is_abandoned_; owners.clear(), batch.requests.clear()) {
    if (count_one(lock)) continue;
    admit();
    if (active_.empty() && waiting_.empty() && is_closed_) break;
    gather(leaves, owners);
    send_replies();
    const auto is_in_other_hands = [](const Task& task) {
      return task.leaves_out > 0 || task.counting == Task::Counting::running;
    };
    // A search that has just ended leaves room for the next.
    const bool can_admit =
        !waiting_.empty() && std::ssize(active_) < settings_.searches && !is_backed_up_();
    const bool is_done = waiting_.empty() && is_closed_;
    const bool others_will_tell =
        !can_admit &&
        (active_.empty() ? !is_done : std::ranges::any_of(active_, is_in_other_hands));
    if (owners.empty() && others_will_tell) {
      has_changed_.wait(lock);
      continue;
    }
    lock.unlock();
    for (Leaf& leaf : std::span(leaves).first(owners.size()))
      evaluator_.add(batch, leaf.position, leaf.evaluation, leaf.with_ownership, leaf.salt,
                     leaf.playout_advantage);
    evaluator_.submit(batch);
    evaluator_.wait(batch);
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
