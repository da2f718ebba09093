#pragma once

#include "net/eval/evaluator.h"

// Evaluators with no network.
namespace keima {

// Its policy is even over the sensible moves, and every game is even.
class UniformEvaluator : public Evaluator {
 public:
  uint64_t key(const Position& position) const final;
  void submit(Batch& batch) final;
  void wait(Batch& /*batch*/) final {}

 private:
  // Sets the value, and the ownership if that is not empty.
  virtual void estimate(const Position& /*position*/, uint64_t /*key*/,
                        Evaluation& /*result*/) const {}
};

// Its value is the result of one game of sensible moves at random.
class RolloutEvaluator final : public UniformEvaluator {
 public:
  explicit RolloutEvaluator(uint64_t seed) : seed_(seed) {}

 private:
  void estimate(const Position& position, uint64_t key, Evaluation& result) const override;

  uint64_t seed_;
};

}  // namespace keima
