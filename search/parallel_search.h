#pragma once

#include <functional>

#include "net/evaluator.h"
#include "search/search.h"

namespace keima {

struct Parallelism {
  int threads = 1;
  int batch_size = 1;  // The most leaves that each thread evaluates at once.
};

// Leaves in flight are chosen blindly, so a small tree takes few of them at a time.
inline int most_leaves_at_once(const Search& search) { return 1 + search.visits() / 16; }

// Runs a started search until it is done, or until `should_stop` once the root has its visit.
// Threads take turns at the tree, and encode and evaluate side by side.
void run_search(
    Search& search, Evaluator& evaluator, Parallelism parallelism,
    const std::function<bool()>& should_stop = [] { return false; });

}  // namespace keima
