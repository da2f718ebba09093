// One search with many leaves in flight, as a GPU needs.
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "search/driver.h"
#include "tests/support/diagram.h"
#include "tests/support/evaluators.h"

namespace keima {
namespace {

constexpr int kOpenEnded = 2'000'000'000;

// Counts the leaves that it holds, as a device with the given useful batch.
class Counting final : public Evaluator {
 public:
  Counting(Evaluator& inner, int useful_batch, bool is_gpu = true)
      : inner_(inner), useful_batch_(useful_batch), is_gpu_(is_gpu) {}

  uint64_t key(const Position& position) const override { return inner_.key(position); }
  Capabilities capabilities(Shape /*shape*/) const override {
    return {.useful_batch = useful_batch_, .is_gpu = is_gpu_};
  }
  void submit(Batch& batch) override {
    inner_.submit(batch);
    const std::scoped_lock lock(mutex_);
    held_ += static_cast<int>(batch.requests.size());
    most_held_ = std::max(most_held_, held_);
    sizes_.push_back(static_cast<int>(batch.requests.size()));
    has_more_.notify_all();
  }
  void wait(Batch& batch) override {
    std::unique_lock lock(mutex_);
    // Only a test that fails waits for the time to pass.
    if (answered_ >= hold_from_ &&
        !has_more_.wait_for(lock, std::chrono::minutes(1), [&] { return most_held_ >= wanted_; })) {
      wanted_ = 0;
    }
    held_ -= static_cast<int>(batch.requests.size());
    answered_ += static_cast<int>(batch.requests.size());
    lock.unlock();
    inner_.wait(batch);
  }

  // After so many answers, it gives no more until it holds that many leaves.
  void hold(int answers, int leaves) {
    hold_from_ = answers;
    wanted_ = leaves;
  }
  int most_held() const { return most_held_; }
  const std::vector<int>& sizes() const { return sizes_; }

 private:
  Evaluator& inner_;
  int useful_batch_;
  bool is_gpu_;
  std::mutex mutex_;
  std::condition_variable has_more_;
  int hold_from_ = 0;
  int wanted_ = 0;
  int held_ = 0;
  int most_held_ = 0;
  int answered_ = 0;
  std::vector<int> sizes_;
};

// A sharp policy in a game that Black has lost. A virtual loss then makes Black's moves look little
// worse, so leaves often collide. Only a first move at `saving_move` wins.
class Hopeless final : public FakeEvaluator {
 public:
  explicit Hopeless(Move saving_move = Move::pass()) : saving_move_(saving_move) {}

 private:
  void fill(const Position& position, Evaluation& result) const override {
    Random random(key(position));
    for (float& logit : result.policy) logit = 6 * static_cast<float>(random.normal());
    if (position.move_count() == 0 && saving_move_.is_point()) std::ranges::fill(result.policy, 0);
    result.policy.back() = -30;
    const bool is_saved = position.move_count() > 0 &&
                          position.recent_move(position.move_count() - 1) == saving_move_;
    const Value black = Value::of_result(is_saved ? 50 : -50);
    result.value = position.to_move() == Color::black ? black : black.for_opponent();
  }

  Move saving_move_;
};

// Checks that no virtual loss is left, and that each visit was counted once on its whole path.
void expect_sound(const Tree& tree, NodeId node = Tree::kRoot) {
  ASSERT_EQ(tree[node].in_flight, 0);
  if (tree[node].edge_count == 0) return;
  int below = 0;
  for (const Edge& edge : tree.edges(node)) {
    below += tree.child(edge).visits;
    if (edge.child != kNoNode) expect_sound(tree, edge.child);
  }
  ASSERT_EQ(tree[node].visits, 1 + below);
}

SearchResult search_with(Evaluator& evaluator, Parallelism parallelism, int planned_visits,
                         int stop_at = kOpenEnded) {
  Search search(Position({9, 9}, {}, 7), {});
  SearchPlan plan;
  plan.visits = planned_visits;
  search.start(plan);
  run_search(search, evaluator, parallelism, [&] { return search.visits() >= stop_at; });
  expect_sound(search.tree());
  return search.result();
}

TEST(InFlight, ManyThreadsKeepHundredsOfLeavesOut) {
  for (const int useful_batch : {256, kAnyBatch}) {
    HashEvaluator inner;
    Counting device(inner, useful_batch);
    device.hold(9000, 500);
    search_with(device, {16, kAutomaticBatch}, kOpenEnded, 11'000);
    EXPECT_GE(device.most_held(), 500);
    EXPECT_LE(device.most_held(), 3 * 256);
  }
}

TEST(InFlight, TheBestMoveIsStillFoundAndEveryVisitIsMade) {
  const Move saving_move = Move::at(6, 2);
  Hopeless inner(saving_move);
  Counting device(inner, 256);
  device.hold(5000, 200);
  const SearchResult result = search_with(device, {16, kAutomaticBatch}, 16'000);
  EXPECT_GE(device.most_held(), 200);
  EXPECT_EQ(result.visits, 16'000);
  EXPECT_EQ(result.move, saving_move);
  EXPECT_GT(result.value.winrate(), 0.9);
}

TEST(InFlight, CollisionsDoNotCutBatchesShort) {
  const auto mean_of_last_batches = [](int batch_size) {
    Hopeless inner;
    Counting device(inner, 128);
    search_with(device, {1, batch_size}, kOpenEnded, 8000);
    int sum = 0;
    for (const int size : std::span(device.sizes()).last(21).first(20)) sum += size;
    return sum / 20;
  };
  // A batch of a set size ends at its first collision, which shows that this game has many.
  EXPECT_LT(mean_of_last_batches(128), 110);
  EXPECT_GT(mean_of_last_batches(kAutomaticBatch), 124);
}

TEST(InFlight, FewVisitsAllowFewLeavesOnAnyNumberOfThreads) {
  for (const auto& [visits, most] : {std::pair(16, 1), {100, 7}, {1600, 25}}) {
    HashEvaluator inner;
    Counting device(inner, 1024);
    EXPECT_EQ(search_with(device, {16, kAutomaticBatch}, visits).visits, visits);
    EXPECT_LE(device.most_held(), most);
  }
}

TEST(InFlight, ASearchOnAClockGrowsWithinAFewDozenBatches) {
  HashEvaluator inner;
  Counting device(inner, 256);
  search_with(device, {1, kAutomaticBatch}, kOpenEnded, 6000);
  EXPECT_GT(device.sizes().at(40), 64);
  EXPECT_EQ(device.most_held(), 256);
}

TEST(InFlight, ACpuGetsBatchesOfEight) {
  for (const int useful_batch : {12, 128, kAnyBatch}) {
    HashEvaluator inner;
    Counting automatic(inner, useful_batch, /*is_gpu=*/false);
    Counting eight(inner, useful_batch, /*is_gpu=*/false);
    search_with(automatic, {1, kAutomaticBatch}, 1500);
    search_with(eight, {1, 8}, 1500);
    EXPECT_EQ(automatic.sizes(), eight.sizes());
    EXPECT_EQ(automatic.most_held(), 8);
  }
}

}  // namespace
}  // namespace keima
