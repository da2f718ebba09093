#include "train/torch/objective.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/huber_loss.h>

#include <string_view>

#include "base/error.h"
#include "net/torch/graph.h"

namespace keima {
namespace {

constexpr int kOutcomes = 3;
constexpr double kHuberDelta = 0.5;
// Finite, since a target of zero times an infinite logarithm would be NaN.
constexpr double kOffBoardLogit = -1e9;

int find_output(const Model& model, std::string_view name, bool spatial, int channels) {
  const int index = model.output_index(name);
  const int node = model.outputs[index].node;
  if (model.is_spatial(node) != spatial || model.nodes[node].channels != channels) {
    throw Error("to be trained, the output '{}' must be {} of width {}", name,
                spatial ? "spatial" : "a vector", channels);
  }
  return index;
}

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
      policy_(find_output(model, "policy", true, 1)),
      pass_(find_output(model, "pass", false, 1)),
      value_(find_output(model, "value", false, kOutcomes)),
      score_(find_output(model, "score", false, 1)),
      ownership_(find_output(model, "ownership", true, 1)) {
  if (!model.has_output("reply")) return;
  reply_ = find_output(model, "reply", true, 1);
  reply_pass_ = find_output(model, "reply_pass", false, 1);
}

LossTensors Objective::operator()(const std::vector<at::Tensor>& outputs, const at::Tensor& mask,
                                  const TrainingBatch& batch) const {
  const int area = batch.input.width * batch.input.height;
  const auto target = [&](const std::vector<float>& values, int width) {
    return upload(values, {batch.input.count, width}, outputs[0].device());
  };

  const at::Tensor on_board = mask.defined() ? mask.flatten(1).to(at::kFloat) : at::Tensor();
  const auto move_loss = [&](int points, int pass, const std::vector<float>& probabilities) {
    at::Tensor logits = outputs[points].flatten(1);
    if (on_board.defined()) logits = logits.masked_fill(on_board.eq(0), kOffBoardLogit);
    return cross_entropy(at::cat({logits, outputs[pass]}, 1), target(probabilities, area + 1));
  };

  LossTensors losses;
  losses.policy = move_loss(policy_, pass_, batch.policy);
  losses.value = cross_entropy(outputs[value_], target(batch.value, kOutcomes));
  losses.score =
      at::huber_loss(outputs[score_], target(batch.score, 1), at::Reduction::Mean, kHuberDelta);
  losses.ownership =
      ownership_loss(outputs[ownership_].flatten(1), target(batch.ownership, area), on_board);
  losses.total = losses.policy.add(losses.value, settings_.value_weight)
                     .add(losses.score, settings_.score_weight)
                     .add(losses.ownership, settings_.ownership_weight);
  if (reply_ >= 0 && !batch.reply.empty()) {
    losses.reply = move_loss(reply_, reply_pass_, batch.reply);
    losses.total = losses.total.add(losses.reply, settings_.reply_weight);
  }
  return losses;
}

}  // namespace keima
