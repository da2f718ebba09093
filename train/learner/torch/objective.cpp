#include "train/learner/torch/objective.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/huber_loss.h>
#include <ATen/ops/stack.h>

namespace keima {
namespace {

// Finite, since a target of zero times an infinite logarithm would be NaN.
constexpr double kOffBoardLogit = -1e9;

at::Tensor cross_entropy(const at::Tensor& logits, const at::Tensor& probabilities) {
  return logits.log_softmax(1).mul(probabilities).sum().div(-logits.size(0));
}

// The output's tanh is 2p - 1, where p is the chance that the point is ours. So p's logit is twice
// the output.
at::Tensor ownership_loss(const at::Tensor& output, const at::Tensor& target,
                          const at::Tensor& on_board, const at::Tensor& known) {
  at::Tensor weight;
  if (on_board.defined()) weight = on_board.div(on_board.mean(1, /*keepdim=*/true));
  if (known.defined()) weight = weight.defined() ? weight.mul(known) : known;
  return at::binary_cross_entropy_with_logits(output.mul(2), target.add(1).div(2), weight);
}

}  // namespace

// One copy, since each waits for the GPU.
Losses LossTensors::values() const {
  std::vector<float> all;
  download(at::stack({total.detach(), policy.detach(), value.detach(), score.detach(),
                      ownership.detach(), reply.detach(), accuracy}),
           all);
  return {all[0], all[1], all[2], all[3], all[4], all[5], all[6]};
}

Objective::Objective(const Model& model, const LearnerSettings& settings)
    : settings_(settings), index_(model) {}

LossTensors Objective::operator()(const std::vector<at::Tensor>& outputs,
                                  const DeviceBatch& batch) const {
  const at::Tensor& mask = batch.input.mask;
  const at::Tensor on_board = mask.defined() ? mask.flatten(1).to(at::kFloat) : at::Tensor();
  const auto move_logits = [&](int points, int pass) {
    at::Tensor logits = outputs[points].flatten(1);
    if (on_board.defined()) logits = logits.masked_fill(on_board.eq(0), kOffBoardLogit);
    return at::cat({logits, outputs[pass]}, 1);
  };
  const auto known = [&](int column) {
    return batch.known.defined() ? batch.known.narrow(1, column, 1) : at::Tensor();
  };
  const at::Tensor policy = move_logits(index_.policy, index_.pass);
  // Where it is not known, the target is zero too.
  const at::Tensor score =
      batch.known.defined() ? outputs[index_.score].mul(known(0)) : outputs[index_.score];

  LossTensors losses;
  losses.policy = cross_entropy(policy, batch.policy);
  losses.accuracy = policy.argmax(1).eq(batch.policy.argmax(1)).mean(at::kFloat);
  losses.value = cross_entropy(outputs[index_.value], batch.value);
  losses.score = at::huber_loss(score, batch.score, at::Reduction::Mean, kHuberDelta);
  losses.ownership =
      ownership_loss(outputs[index_.ownership].flatten(1), batch.ownership, on_board, known(1));
  losses.total = losses.policy.add(losses.value, settings_.value_weight)
                     .add(losses.score, settings_.score_weight)
                     .add(losses.ownership, settings_.ownership_weight);
  if (index_.reply >= 0 && batch.reply.defined()) {
    losses.reply = cross_entropy(move_logits(index_.reply, index_.reply_pass), batch.reply);
    losses.total = losses.total.add(losses.reply, settings_.reply_weight);
  } else {
    losses.reply = losses.accuracy.new_zeros({});
  }
  return losses;
}

}  // namespace keima
