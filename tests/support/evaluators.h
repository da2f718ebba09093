#pragma once

#include <atomic>
#include <stdexcept>

#include "base/random.h"
#include "net/eval/evaluator.h"
#include "net/features/keima_encoder.h"

namespace keima {

// Gives no result until `wait`, so that reading one early shows.
class FakeEvaluator : public Evaluator {
 public:
  uint64_t key(const Position& position) const final { return KeimaEncoder().key(position); }

  void submit(Batch& batch) final {
    for (const Request& request : batch.requests) *request.result = {};
  }

  void wait(Batch& batch) final {
    for (const Request& request : batch.requests) {
      const Shape shape = request.position->shape();
      if (shape != batch.requests[0].position->shape()) throw std::logic_error("mixed sizes");
      request.result->policy.assign(shape.area() + 1, 0);
      request.result->ownership.assign(request.with_ownership ? shape.area() : 0, 0);
      request.result->value = {0.5F, 0, 0};
      fill(*request.position, *request.result);
      inspect(request);
      ++evaluations_;
    }
  }

  int64_t evaluations() const { return evaluations_; }

 private:
  virtual void fill(const Position& position, Evaluation& result) const = 0;
  virtual void inspect(const Request& /*request*/) const {}

  std::atomic<int64_t> evaluations_ = 0;
};

// Every move is as likely, and every game is even.
class UninformedEvaluator final : public FakeEvaluator {
  void fill(const Position& /*position*/, Evaluation& /*result*/) const override {}
};

// Arbitrary, but always the same for a position.
class HashEvaluator final : public FakeEvaluator {
 public:
  explicit HashEvaluator(uint64_t seed = 0) : seed_(seed) {}

 private:
  void fill(const Position& position, Evaluation& result) const override {
    Random random(mix(seed_, key(position)));
    const auto draw = [&] { return static_cast<float>(random.uniform()); };
    for (float& logit : result.policy) logit = 3 * draw();
    result.value = {0.9F * draw(), 0.1F * draw(), 10 * draw() - 5};
    for (float& owner : result.ownership) owner = 2 * draw() - 1;
  }

  uint64_t seed_;
};

}  // namespace keima
