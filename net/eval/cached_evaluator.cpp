#include "net/eval/cached_evaluator.h"

#include <algorithm>

namespace keima {

CachedEvaluator::CachedEvaluator(std::unique_ptr<Evaluator> inner, int megabytes)
    : inner_(std::move(inner)) {
  const int64_t shard_bytes = (int64_t{megabytes} << 20) / kShards;
  const int64_t slot_bytes = shard_bytes / 8;
  ring_size_ = (shard_bytes - slot_bytes) / static_cast<int64_t>(sizeof(float));
  for (Shard& shard : shards_) {
    shard.slots.resize(slot_bytes / sizeof(Slot));
    shard.ring = std::make_unique_for_overwrite<float[]>(ring_size_);
  }
}

void CachedEvaluator::submit(Batch& batch) {
  // The slots are far apart in memory, so they are all asked for before any is needed.
  for (const Request& request : batch.requests) __builtin_prefetch(&slot_of(request.key));
  std::erase_if(batch.requests, [&](const Request& request) { return recall(request); });
  inner_->submit(batch);
}

void CachedEvaluator::wait(Batch& batch) {
  inner_->wait(batch);
  for (const Request& request : batch.requests) remember(request);
}

CachedEvaluator::Slot& CachedEvaluator::slot_of(uint64_t key) {
  std::vector<Slot>& slots = shards_[key % kShards].slots;
  return slots[key / kShards % slots.size()];
}

bool CachedEvaluator::recall(const Request& request) {
  Shard& shard = shards_[request.key % kShards];
  const std::scoped_lock lock(shard.mutex);
  const Slot& slot = slot_of(request.key);
  if (slot.start < 0 || slot.key != request.key || shard.written - slot.start > ring_size_ ||
      (request.with_ownership && !slot.has_ownership)) {
    return false;
  }
  const int area = request.position->shape().area();
  const float* policy = &shard.ring[slot.start % ring_size_];
  const float* ownership = policy + area + 1;
  request.result->policy.assign(policy, ownership);
  request.result->ownership.assign(ownership, ownership + (request.with_ownership ? area : 0));
  request.result->value = slot.value;
  return true;
}

void CachedEvaluator::remember(const Request& request) {
  const Evaluation& result = *request.result;
  const int64_t size = std::ssize(result.policy) + std::ssize(result.ownership);
  Shard& shard = shards_[request.key % kShards];
  const std::scoped_lock lock(shard.mutex);
  const int64_t room = ring_size_ - shard.written % ring_size_;
  if (room < size) shard.written += room;
  slot_of(request.key) = {request.key, shard.written, result.value, request.with_ownership};
  float* policy = &shard.ring[shard.written % ring_size_];
  std::ranges::copy(result.ownership, std::ranges::copy(result.policy, policy).out);
  shard.written += size;
}

}  // namespace keima
