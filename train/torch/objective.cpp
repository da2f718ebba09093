#include "train/torch/objective.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/huber_loss.h>

namespace keima {
namespace {

constexpr int kOutcomes = 3;
constexpr double kHuberDelta = 0.5;
// Finite, since a target of zero times an infinite logarithm would be NaN.
constexpr double kOffBoardLogit = -1e9;

at::Tensor cross_entropy(const at::Tensor& logits, const at::Tensor& probabilities) {
  return logits.log_softmax(1).mul(probabilities).sum().div(-logits.size(0));
}

// The output's tanh is 2p - 1, where p is the chance that the point is ours. So p's logit is twice
// the output.
at::Tensor ownership_loss(const at::Tensor& output, const at::Tensor& target,
                          const at::Tensor& on_board) {
  at::Tensor weight;
  if (on_board.defined()) weight = on_board.div(on_board.mean(1, /*keepdim=*/true));
  return at::binary_cross_entropy_with_logits(output.mul(2), target.add(1).div(2), weight);
}

}  // namespace

Losses LossTensors::values() const {
  return {total.item<double>(),     policy.item<double>(),
          value.item<double>(),     score.item<double>(),
          ownership.item<double>(), reply.defined() ? reply.item<double>() : 0};
}

Objective::Objective(const Model& model, const LearnerSettings& settings)
    : settings_(settings),
      policy_(model.output_index("policy", true, 1)),
      pass_(model.output_index("pass", false, 1)),
      value_(model.output_index("value", false, kOutcomes)),
      score_(model.output_index("score", false, 1)),
      ownership_(model.output_index("ownership", true, 1)) {
  if (!model.has_output("reply")) return;
  reply_ = model.output_index("reply", true, 1);
  reply_pass_ = model.output_index("reply_pass", false, 1);
}

LossTensors Objective::operator()(const std::vector<at::Tensor>& outputs,
                                  const DeviceBatch& batch) const {
  const at::Tensor& mask = batch.input.mask;
  const at::Tensor on_board = mask.defined() ? mask.flatten(1).to(at::kFloat) : at::Tensor();
  const auto move_loss = [&](int points, int pass, const at::Tensor& probabilities) {
    at::Tensor logits = outputs[points].flatten(1);
    if (on_board.defined()) logits = logits.masked_fill(on_board.eq(0), kOffBoardLogit);
    return cross_entropy(at::cat({logits, outputs[pass]}, 1), probabilities);
  };

  LossTensors losses;
  losses.policy = move_loss(policy_, pass_, batch.policy);
  losses.value = cross_entropy(outputs[value_], batch.value);
  losses.score = at::huber_loss(outputs[score_], batch.score, at::Reduction::Mean, kHuberDelta);
  losses.ownership = ownership_loss(outputs[ownership_].flatten(1), batch.ownership, on_board);
  losses.total = losses.policy.add(losses.value, settings_.value_weight)
                     .add(losses.score, settings_.score_weight)
                     .add(losses.ownership, settings_.ownership_weight);
  if (reply_ >= 0 && batch.reply.defined()) {
    losses.reply = move_loss(reply_, reply_pass_, batch.reply);
    losses.total = losses.total.add(losses.reply, settings_.reply_weight);
  }
  return losses;
}

}  // namespace keima
