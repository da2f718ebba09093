#pragma once

#include <functional>

#include "net/evaluator.h"
#include "search/search.h"

namespace keima {

struct Parallelism {
  int threads = 1;
  int batch_size = 1;  // Leaves that each thread evaluates at once.
};

// Runs a started search until it is done, or until `should_stop` once the root has its visit.
// Threads take turns at the tree, and encode and evaluate side by side.
void run_search(
    Search& search, Evaluator& evaluator, Parallelism parallelism,
    const std::function<bool()>& should_stop = [] { return false; });

}  // namespace keima
