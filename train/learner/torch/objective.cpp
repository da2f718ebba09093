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

// The output's tanh is 2p - 1, where p is the chance of a target of 1. So p's logit is twice
// the output.
at::Tensor point_cross_entropy(const at::Tensor& output, const at::Tensor& target,
                               const at::Tensor& on_board, const at::Tensor& known) {
  at::Tensor weight;
  if (on_board.defined()) weight = on_board.div(on_board.mean(1, /*keepdim=*/true));
  if (known.defined()) weight = weight.defined() ? weight.mul(known) : known;
  return at::binary_cross_entropy_with_logits(output.mul(2), target.add(1).div(2), weight);
}

at::Tensor move_logits(const at::Tensor& points, const at::Tensor& pass,
                       const at::Tensor& on_board) {
  const at::Tensor logits =
      on_board.defined() ? points.masked_fill(on_board.eq(0), kOffBoardLogit) : points;
  return at::cat({logits, pass}, 1);
}

}  // namespace

at::Tensor LossTensors::stacked() const {
  const at::Tensor zero = accuracy.new_zeros({});
  std::vector<at::Tensor> tensors = {total.detach(), accuracy};
  for (const Head& head : all_heads())
    tensors.push_back(heads[head].defined() ? heads[head].detach() : zero);
  return at::stack(tensors);
}

Losses unstack_losses(const std::vector<float>& values) {
  Losses losses = {.total = values[0], .accuracy = values[1]};
  size_t next = 2;
  for (const Head& head : all_heads()) losses.heads[head] = values[next++];
  return losses;
}

Objective::Objective(const Model& model, const LearnerSettings& settings)
    : heads_(trained_heads(model, settings)) {}

LossTensors Objective::operator()(const std::vector<at::Tensor>& outputs,
                                  const DeviceBatch& batch) const {
  const at::Tensor& mask = batch.input.mask;
  const at::Tensor on_board = mask.defined() ? mask.flatten(1).to(at::kFloat) : at::Tensor();
  LossTensors losses;
  losses.total = losses.accuracy = outputs.front().new_zeros({});
  for (const TrainedHead& trained : heads_) {
    const Head& head = *trained.head;
    // A target that is not known is zeros, which make no cross entropy over moves or classes.
    const auto& [target, known] = batch.targets[head];
    if (!target.defined()) continue;
    const at::Tensor output = outputs[trained.output].flatten(1);
    at::Tensor& loss = losses.heads[head];
    switch (head.loss) {
      case Loss::move_cross_entropy: {
        const at::Tensor logits = move_logits(output, outputs[trained.pass_output], on_board);
        if (&head == &policy_head())
          losses.accuracy = logits.argmax(1).eq(target.argmax(1)).mean(at::kFloat);
        loss = cross_entropy(logits, target);
        break;
      }
      case Loss::class_cross_entropy:
        loss = cross_entropy(output, target);
        break;
      case Loss::huber:
        loss = at::huber_loss(known.defined() ? output.mul(known) : output, target,
                              at::Reduction::Mean, trained.huber_delta);
        break;
      case Loss::point_cross_entropy:
        loss = point_cross_entropy(output, target, on_board, known);
        break;
    }
    losses.total = losses.total.add(loss, trained.weight);
  }
  return losses;
}

}  // namespace keima
