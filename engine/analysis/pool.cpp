#include "engine/analysis/pool.h"

#include <algorithm>

namespace keima {

bool AnalysisPool::Task::should_stop() {
  return search->visits() + in_flight() > 1 && clock.seconds() >= query->options.seconds;
}

// Other searches can fill a GPU's batches, so all threads share one quota. On a CPU, each batch
// that is out keeps another core at work.
int AnalysisPool::Task::batch_quota(const Batching& batching) const {
  const int quota = SearchJob::batch_quota(batching);
  if (batching.shares_limit()) return quota;
  if (batching.wants_many()) return quota - in_flight();
  return std::min(quota, 1 + search->visits() / 2 - in_flight());
}

bool AnalysisPool::Task::may_be_counted() const {
  const Position& position = search->position();
  const bool goes_on = std::ranges::any_of(std::span(query->moves).subspan(turn),
                                           [](Turn later) { return !later.move.is_pass(); });
  return !goes_on &&
         !query->bans.forbids(position.shape(), {position.to_move(), Move::pass()}, 0) &&
         may_be_finished(position, search->ownership().mean());
}

TurnAnalysis AnalysisPool::Task::analysis() const {
  if (search->root() == nullptr) return {*query, turn};
  const Color view = query->view_for(search->position().to_move());
  SearchReport report = make_report(*search, {.view = view, .line_length = query->line_length});
  if (count) report = counted_report(std::move(report), *count, view);
  return {*query, turn, is_finished(), &search->position(), std::move(report)};
}

void AnalysisPool::add(Query query) {
  const Lock lock = take_lock();
  waiting_.add(std::move(query));
  notify();
}

int64_t AnalysisPool::waiting_bytes() {
  const Lock lock = take_lock();
  return waiting_.bytes();
}

int64_t AnalysisPool::turns_started() {
  const Lock lock = take_lock();
  return turns_started_;
}

void AnalysisPool::terminate(const TurnFilter& filter) {
  const Lock lock = take_lock();
  for (Task& task : active_) {
    if (!filter.matches(*task.query, task.turn)) continue;
    task.stop();
    task.is_terminated = true;
  }
  for (const auto& [query, turn] : waiting_.remove(filter)) send_({*query, turn});
  notify();
}

void AnalysisPool::clear_cache() {
  const Lock lock = take_lock();
  salt_ = mix(salt_ + 1);
}

void AnalysisPool::close() {
  const Lock lock = take_lock();
  is_closed_ = true;
  notify();
}

bool AnalysisPool::admit(Lock& lock) {
  while (count_one(lock)) {
    if (is_abandoned()) return false;
  }
  while (std::ssize(active_) < settings_.searches && !waiting_.empty() && !is_backed_up_())
    start_next_turn();
  for (Task& task : active_)
    task.search->set_memory((int64_t{settings_.search.tree_mb} << 20) / std::ssize(active_));
  return !active_.empty() || !waiting_.empty() || !is_closed_;
}

void AnalysisPool::start_next_turn() {
  auto [wanted, position] = waiting_.pop();
  const Query& query = *wanted.query;
  SearchPlan plan;
  plan.visits = query.options.visits;
  plan.root.prior_temperature = query.root_temperature * prior_temperature(query.options.width);
  plan.salt = salt_;
  plan.bans = query.bans;
  plan.prunes = true;
  plan.playout_advantage = query.advantage_of(position.to_move());
  if (query.with_ownership) plan.ownership = OwnershipDetail::root;
  if (query.with_moves_ownership) plan.ownership = OwnershipDetail::each_move;
  auto search = std::make_unique<Search>(std::move(position), settings_.search);
  search->start(std::move(plan));
  add_job(active_.emplace_back(std::move(wanted), std::move(search), evaluator()));
  ++turns_started_;
}

// Counts one finished game, with the lock released. Gives false if there was none.
bool AnalysisPool::count_one(Lock& lock) {
  for (Task& task : active_) {
    if (task.counting != Task::Counting::to_come || task.search->root() == nullptr) continue;
    task.counting = Task::Counting::done;
    if (!task.may_be_counted()) continue;
    const Position& position = task.search->position();
    task.counting = Task::Counting::running;
    lock.unlock();
    // A game that is over has no answer but its count, so no time limit applies to it.
    std::optional<FinalCount> count = final_count(position, evaluator(), settings_.search, [&] {
      return is_abandoned() || task.is_terminated ||
             (!position.is_over() && task.clock.seconds() >= task.query->options.seconds);
    });
    lock.lock();
    task.count = std::move(count);
    task.counting = Task::Counting::done;
    notify();
    return true;
  }
  return false;
}

bool AnalysisPool::retire() {
  return 0 < std::erase_if(active_, [&](Task& task) {
           if (task.search->root() != nullptr && task.counting != Task::Counting::done)
             return false;
           const bool is_due =
               task.search->visits() > 1 &&
               task.clock.seconds() - task.last_report >= task.query->report_seconds;
           if (task.is_finished() || (is_due && !is_backed_up_())) {
             send_(task.analysis());
             task.last_report = task.clock.seconds();
           }
           if (task.is_finished()) remove_job(task);
           return task.is_finished();
         });
}

}  // namespace keima
