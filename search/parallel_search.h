#pragma once

#include <algorithm>
#include <functional>

#include "net/eval/evaluator.h"
#include "search/search.h"

namespace keima {

struct Parallelism {
  int threads = 1;
  int batch_size = 1;  // The most leaves that each thread evaluates at once.
};

// Leaves in flight are chosen blindly, so a small tree gives a batch few of them, and fewer still
// where batches gain little.
inline int most_leaves_in_a_batch(const Search& search, const Capabilities& capabilities) {
  const int visits_for_each = capabilities.useful_batch == kAnyBatch ? 16 : 64;
  return std::min(1 + search.visits() / visits_for_each, capabilities.useful_batch);
}

// Runs a started search until it is done, or until `should_stop` once the root has its visit.
// Threads take turns at the tree, and encode and evaluate side by side.
void run_search(
    Search& search, Evaluator& evaluator, Parallelism parallelism,
    const std::function<bool()>& should_stop = [] { return false; });

}  // namespace keima
