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

}  // namespace

void flush_to_zero(at::Tensor buffer, double limit) { at::hardshrink_out(buffer, buffer, limit); }

Updater::Updater(const ParameterLayout& layout, const LearnerSettings& settings, at::Device device)
    : layout_(layout),
      settings_(settings),
      momentum_(at::zeros({layout.trainable_end()}, device)),
      mean_square_(at::zeros({layout.trainable_end()}, device)) {}

void Updater::update(const at::Tensor& weights, const at::Tensor& gradients, double learning_rate) {
  steps_.advance();
  flush_to_zero(momentum_);
  flush_to_zero(mean_square_, kNegligible * kNegligible);
  if (settings_.optimiser == Optimiser::sgd) {
    sgd(weights, gradients, learning_rate);
    return;
  }
  weights.slice(0, 0, layout_.matrices_end()).mul_(1 - learning_rate * settings_.weight_decay);
  const bool uses_muon = settings_.optimiser == Optimiser::muon;
  if (uses_muon) muon(weights, gradients, learning_rate);
  adam(weights, gradients, learning_rate, uses_muon ? layout_.filters_end() : 0);
}

void Updater::sgd(const at::Tensor& weights, const at::Tensor& gradients, double learning_rate) {
  momentum_.mul_(settings_.momentum).add_(gradients.add_(weights, settings_.weight_decay));
  weights.sub_(momentum_, learning_rate);
}

void Updater::muon(const at::Tensor& weights, const at::Tensor& gradients, double learning_rate) {
  for (const ParameterLayout::FilterStack& stack : layout_.filter_stacks()) {
    const auto part = [&](const at::Tensor& buffer) {
      return buffer.narrow(0, stack.offset, stack.count * stack.rows * stack.columns)
          .view({stack.count, stack.rows, stack.columns});
    };
    const at::Tensor momentum = part(momentum_).mul_(settings_.momentum).add_(part(gradients));
    const at::Tensor nesterov = part(gradients).add_(momentum, settings_.momentum);
    const double scale = Muon::scale(stack.rows, stack.columns);
    part(weights).sub_(orthogonalise(nesterov), learning_rate * scale);
  }
}

void Updater::adam(const at::Tensor& weights, const at::Tensor& gradients, double learning_rate,
                   int64_t begin) {
  const auto unbiased = [&](double beta) { return 1 - std::pow(beta, steps_.value()); };
  const at::Tensor gradient = gradients.slice(0, begin);
  const at::Tensor mean = momentum_.slice(0, begin).lerp_(gradient, 1 - settings_.momentum);
  const at::Tensor mean_square =
      mean_square_.slice(0, begin).mul_(kAdamBeta2).addcmul_(gradient, gradient, 1 - kAdamBeta2);
  const at::Tensor size = mean_square.div(unbiased(kAdamBeta2)).sqrt_().add_(kAdamEpsilon);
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
