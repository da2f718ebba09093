#pragma once

#include "net/eval/evaluator.h"

// Evaluators with no network.
namespace keima {

// The legal moves that fill none of the player's own true eyes, or else the pass.
std::vector<Move> sensible_moves(const Position& position);

// The same, with the pass as soon as no neutral point can be filled without self-atari. The
// liberties of dead stones are neutral, so those stones are captured first.
std::vector<Move> moves_to_play_out(const Position& position);

// Its policy is even over the sensible moves, and every game is even.
class UniformEvaluator : public Evaluator {
 public:
  uint64_t key(const Position& position) const final;
  void submit(Batch& batch) final;
  void wait(Batch& /*batch*/) final {}

 private:
  // Sets the value, and the ownership if that is not empty.
  virtual void judge(const Position& /*position*/, uint64_t /*key*/, Evaluation& /*result*/) const {
  }
};

// Its value is the result of one game of sensible moves at random.
class RolloutEvaluator final : public UniformEvaluator {
 public:
  explicit RolloutEvaluator(uint64_t seed) : seed_(seed) {}

 private:
  void judge(const Position& position, uint64_t key, Evaluation& result) const override;

  uint64_t seed_;
};

}  // namespace keima
