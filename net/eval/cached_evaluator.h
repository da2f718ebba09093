#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "net/eval/evaluator.h"

namespace keima {

// Remembers any Evaluator's most recent results, exactly, in a fixed amount of memory.
class CachedEvaluator final : public Evaluator {
 public:
  CachedEvaluator(std::unique_ptr<Evaluator> inner, int megabytes);

  uint64_t key(const Position& position) const override { return inner_->key(position); }
  Capabilities capabilities(Shape shape) const override { return inner_->capabilities(shape); }
  void submit(Batch& batch) override;
  void wait(Batch& batch) override;

 private:
  struct Slot {
    uint64_t key = 0;
    int64_t start = -1;  // In the stream of all that was ever written to the ring.
    Value value;
    bool has_ownership = false;
  };

  // Policies and ownership go round a ring, so boards of every size share the memory.
  struct Shard {
    std::mutex mutex;
    std::vector<Slot> slots;
    std::unique_ptr<float[]> ring;  // Not zeroed, so that unused memory stays unmapped.
    int64_t written = 0;
  };

  static constexpr int kShards = 32;

  Slot& slot_of(uint64_t key);
  bool recall(const Request& request);
  void remember(const Request& request);

  std::unique_ptr<Evaluator> inner_;
  int64_t ring_size_;
  std::array<Shard, kShards> shards_;
};

}  // namespace keima
