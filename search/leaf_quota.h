#pragma once

// How many leaves to evaluate at once. Leaves in flight are chosen without each other's results, so
// a search should have no more of them than its device needs and its size can afford.
namespace keima {

// As a batch size, this lets the evaluator and the search's visits decide.
constexpr int kAutomaticBatch = 0;

// What decides the size of one thread's batch.
struct Batching {
  int batch_size = kAutomaticBatch;
  int useful_batch = 1;  // See Capabilities for this and the next.
  bool is_gpu = false;
  int threads = 1;

  // Whether the evaluator gains from batches of many leaves, as a GPU does.
  bool wants_many() const;
  // Whether the threads share one limit on a search's leaves in flight, which can be hundreds.
  bool shares_limit() const { return batch_size == kAutomaticBatch && is_gpu && wants_many(); }
  // The most leaves of a batch, from all searches.
  int most_leaves() const;
  // The most that it may take from a search that has `visits`, and will stop at `planned_visits`.
  int quota(int visits, int planned_visits, int in_flight) const;
};

}  // namespace keima
