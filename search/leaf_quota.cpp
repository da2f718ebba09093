#include "search/leaf_quota.h"

#include <algorithm>
#include <cmath>

#include "net/backend/backend.h"

namespace keima {
namespace {

constexpr int kSmallBatch = 8;
constexpr int kLargeBatch = 64;
constexpr int kAssumedBatch = 256;  // For an evaluator that names none.
// A GPU's queue keeps two batches in flight, while the threads prepare a third.
constexpr int kBatchesToFillDevice = 3;
// A leaf in flight needs so many visits behind it, and more of them where it buys little speed.
constexpr int kVisitsForEachLeaf = 16;
constexpr int kVisitsForEachSpareLeaf = 64;

int divide_up(int count, int parts) { return (count + parts - 1) / parts; }

// The limit grows quickly at first, since a search on a clock may have time for only a few dozen
// batches. With a limit on visits, more speed buys no strength, so the limit stays far lower.
int most_in_flight(int visits, int planned_visits) {
  const int growing = std::max(std::min(visits, static_cast<int>(2 * std::sqrt(visits))),
                               1 + visits / kVisitsForEachLeaf);
  const int affordable = std::max(std::min(1 + visits / kVisitsForEachLeaf, kSmallBatch),
                                  planned_visits / kVisitsForEachSpareLeaf);
  return std::min(growing, affordable);
}

}  // namespace

bool Batching::wants_many() const { return useful_batch >= kLargeBatch; }

int Batching::most_leaves() const {
  if (batch_size != kAutomaticBatch) return std::min(batch_size, useful_batch);
  if (!shares_limit()) return std::min(kSmallBatch, useful_batch);
  const int full = useful_batch == kAnyBatch ? kAssumedBatch : useful_batch;
  return std::clamp(divide_up(kBatchesToFillDevice * full, threads), kSmallBatch, full);
}

int Batching::quota(int visits, int planned_visits, int in_flight) const {
  if (!shares_limit())
    return 1 + visits / (wants_many() ? kVisitsForEachLeaf : kVisitsForEachSpareLeaf);
  const int limit = most_in_flight(visits, planned_visits);
  return std::min(limit - in_flight, std::max(divide_up(limit, threads), kSmallBatch));
}

}  // namespace keima
