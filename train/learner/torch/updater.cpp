#include "train/learner/torch/updater.h"

#include <ATen/ops/hardshrink.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <string>

namespace keima {
namespace {

// Of each matrix in a stack. See Muon.
at::Tensor orthogonalise(const at::Tensor& stack) {
  // A wide matrix has the smaller Gram matrix.
  const bool tall = stack.size(1) > stack.size(2);
  at::Tensor x = tall ? stack.mT() : stack;
  x = x.div(x.norm(2, {1, 2}, /*keepdim=*/true).clamp_min(Muon::kSmallestNorm));
  for (int iteration = 0; iteration < Muon::kIterations; ++iteration) {
    const at::Tensor gram = x.bmm(x.mT());
    x = x.baddbmm(gram.baddbmm(gram, gram, Muon::kCubic, Muon::kQuintic), x, Muon::kLinear);
  }
  return tall ? x.mT() : x;
}

at::Tensor matrices_of(const at::Tensor& buffer, const ParameterLayout::FilterStack& stack) {
  return buffer.narrow(0, stack.offset, stack.count * stack.rows * stack.columns)
      .view({stack.count, stack.rows, stack.columns});
}

}  // namespace

void flush_to_zero(at::Tensor buffer, double limit) { at::hardshrink_out(buffer, buffer, limit); }

Updater::Updater(const ParameterLayout& layout, const LearnerSettings& settings, at::Device device)
    : layout_(layout),
      settings_(settings),
      momentum_(at::zeros({layout.trainable_end()}, device)),
      mean_square_(at::zeros({layout.trainable_end()}, device)) {}

int64_t Updater::adam_begin() const {
  return settings_.optimiser == Optimiser::muon ? layout_.filters_end() : 0;
}

Updater::Plan Updater::plan(const at::Tensor& gradients) const {
  Plan plan;
  if (settings_.optimiser == Optimiser::sgd) return plan;
  plan.adam_scratch = gradients.new_empty({gradients.numel() - adam_begin()});
  if (settings_.optimiser != Optimiser::muon) return plan;
  for (const ParameterLayout::FilterStack& stack : layout_.filter_stacks()) {
    const at::Tensor gradient = matrices_of(gradients, stack);
    const at::Tensor next_momentum = matrices_of(momentum_, stack)
                                         .hardshrink(kNegligible)
                                         .mul_(settings_.momentum)
                                         .add_(gradient);
    const at::Tensor nesterov = next_momentum.mul_(settings_.momentum).add_(gradient);
    plan.muon_directions.push_back(orthogonalise(nesterov));
  }
  return plan;
}

void Updater::update(const at::Tensor& weights, const at::Tensor& gradients, const Plan& plan,
                     double learning_rate) {
  steps_.advance();
  flush_to_zero(momentum_);
  flush_to_zero(mean_square_, kNegligible * kNegligible);
  if (settings_.optimiser == Optimiser::sgd) {
    sgd(weights, gradients, learning_rate);
    return;
  }
  weights.slice(0, 0, layout_.matrices_end()).mul_(1 - learning_rate * settings_.weight_decay);
  muon(weights, gradients, plan, learning_rate);
  adam(weights, gradients, plan, learning_rate);
}

void Updater::sgd(const at::Tensor& weights, const at::Tensor& gradients, double learning_rate) {
  momentum_.mul_(settings_.momentum).add_(gradients.add_(weights, settings_.weight_decay));
  weights.sub_(momentum_, learning_rate);
}

void Updater::muon(const at::Tensor& weights, const at::Tensor& gradients, const Plan& plan,
                   double learning_rate) {
  for (size_t i = 0; i < plan.muon_directions.size(); ++i) {
    const ParameterLayout::FilterStack& stack = layout_.filter_stacks()[i];
    matrices_of(momentum_, stack).mul_(settings_.momentum).add_(matrices_of(gradients, stack));
    const double scale = Muon::scale(stack.rows, stack.columns);
    matrices_of(weights, stack).sub_(plan.muon_directions[i], learning_rate * scale);
  }
}

void Updater::adam(const at::Tensor& weights, const at::Tensor& gradients, const Plan& plan,
                   double learning_rate) {
  const int64_t begin = adam_begin();
  const auto unbiased = [&](double beta) { return 1 - std::pow(beta, steps_.value()); };
  const at::Tensor gradient = gradients.slice(0, begin);
  const at::Tensor mean = momentum_.slice(0, begin).lerp_(gradient, 1 - settings_.momentum);
  const at::Tensor mean_square =
      mean_square_.slice(0, begin).mul_(kAdamBeta2).addcmul_(gradient, gradient, 1 - kAdamBeta2);
  const at::Tensor size =
      plan.adam_scratch.copy_(mean_square).div_(unbiased(kAdamBeta2)).sqrt_().add_(kAdamEpsilon);
  weights.slice(0, begin).addcdiv_(mean, size, -learning_rate / unbiased(settings_.momentum));
}

void Updater::save(TensorMap& state) const {
  const std::string prefix = state_prefix(settings_.optimiser);
  state[prefix + "steps"] = steps_.tensor();
  layout_.write(momentum_, prefix + "momentum/", state);
  layout_.write(mean_square_, prefix + "mean_square/", state);
}

void Updater::restore(const TensorMap& state) {
  const std::string prefix = state_prefix(settings_.optimiser);
  if (is_from_another_optimiser(state, settings_.optimiser)) {
    steps_ = {};
    momentum_.zero_();
    mean_square_.zero_();
    return;
  }
  const auto read = [&](const char* moment) {
    return layout_.read(state, prefix + moment, momentum_.numel(), momentum_.device());
  };
  const at::Tensor momentum = read("momentum/");
  const at::Tensor mean_square = read("mean_square/");
  steps_ = StepCount::read(state, prefix + "steps");
  momentum_ = momentum;
  mean_square_ = mean_square;
}

}  // namespace keima
