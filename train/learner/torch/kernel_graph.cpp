#include "train/learner/torch/kernel_graph.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/ones.h>
#include <c10/util/accumulate.h>

#include <map>

#include "base/error.h"
#include "net/backend/torch/operations.h"
#include "train/learner/torch/kernel_layers.h"

namespace keima {
namespace {

// Rounding to bf16 gives about 0.003, and one misplaced point gives over 0.1.
constexpr double kTrialTolerance = 0.02;

// Numbers with no pattern, which bf16 holds exactly. They leave Torch's generator alone.
at::Tensor trial_numbers(at::IntArrayRef shape, double seed) {
  const at::Tensor index = at::arange(c10::multiply_integers(shape), at::kDouble).add(seed);
  return index.square().sin().to(at::kBFloat16).to(at::kFloat).view(shape);
}

// A norm and a pool on two boards of different sizes. It gives all that they compute, by name.
std::map<std::string, at::Tensor> run_trial(at::Device device, bool with_kernels) {
  constexpr int kChannels = 24;
  constexpr double kRate = 0.5;
  const at::ScalarType type = with_kernels ? at::kBFloat16 : at::kFloat;
  const auto spatial = [&](double seed) {
    return channels_first(trial_numbers({2, 9, 11, kChannels}, seed)).to(device, type);
  };
  const auto vector = [&](double seed) { return trial_numbers({kChannels}, seed).to(device); };
  const at::Tensor mask = at::ones({2, 1, 9, 11});
  mask[0].slice(1, 4).zero_();
  mask[0].slice(2, 7).zero_();
  const GraphInput input = {.planes = {},
                            .globals = {},
                            .mask = mask.to(device, type),
                            .board_points = mask.flatten().nonzero().flatten().to(device)};
  const at::Tensor x = spatial(1).requires_grad_();
  const at::Tensor residual = spatial(2).requires_grad_();
  const NormTensors norm = {vector(3).requires_grad_(), vector(4).requires_grad_(), vector(5),
                            vector(6)};

  const at::Tensor y =
      with_kernels ? kernel_norm(x, norm, residual, /*relu=*/true, input, kRate)
                   : (normalise(x, norm, input.board_points, kRate) + residual).relu() * input.mask;
  const at::Tensor pooled =
      with_kernels ? kernel_pool(residual, input) : pool(Op::pool, residual, input.mask);
  ((y * spatial(7)).sum() + (pooled * trial_numbers(pooled.sizes(), 8).to(device)).sum())
      .backward();
  return {{"output", y},
          {"pool", pooled},
          {"running mean", norm.mean},
          {"running variance", norm.variance},
          {"input's gradient", x.grad()},
          {"residual's gradient", residual.grad()},
          {"weight's gradient", norm.weight.grad()},
          {"bias's gradient", norm.bias.grad()}};
}

void require_agreement(at::Device device) {
  const std::map<std::string, at::Tensor> expected = run_trial(at::kCPU, /*with_kernels=*/false);
  for (const auto& [name, actual] : run_trial(device, /*with_kernels=*/true)) {
    const at::Tensor wanted = expected.at(name).detach();
    const at::Tensor difference = actual.detach().to(at::kCPU, at::kFloat) - wanted;
    const auto error = (difference.abs().max() / wanted.abs().max()).item<double>();
    if (!(error < kTrialTolerance))
      throw Error("in a trial, their {} was off by {:.2g} of its size", name, error);
  }
}

}  // namespace

KernelGraph::KernelGraph(const Model& model, const TensorSource& source, at::Device device)
    : Graph(model, source, device, at::kBFloat16) {
  require_agreement(device);
  for (const FusedStep& step : fuse(model).steps) {
    if (step.kind == StepKind::norm && kernels_take_channels(model.nodes[step.node].channels) &&
        step.broadcast == kNoValue && step.multiplier == kNoValue &&
        (step.activation == Activation::none || step.activation == Activation::relu)) {
      kernel_norms_.insert(step.output);
    }
  }
}

at::Tensor KernelGraph::run_step(const Step& step, const std::vector<at::Tensor>& values,
                                 const GraphInput& input, double statistics_rate) const {
  // The kernels know only the batch's statistics.
  if (statistics_rate <= 0) return Graph::run_step(step, values, input, statistics_rate);
  const FusedStep& fused = step.fused;
  const at::Tensor& x = first_input(step, values, input);
  if (kernel_norms_.contains(fused.output)) {
    return kernel_norm(x, {step.weight, step.bias, step.mean, step.variance},
                       fused.residual == kNoValue ? at::Tensor() : values[fused.residual],
                       fused.activation == Activation::relu, input, statistics_rate);
  }
  if (step.op == Op::pool && kernels_take_channels(x.size(1))) return kernel_pool(x, input);
  const bool needs_no_mask =
      fused.kind == StepKind::input_convolution ||
      (fused.kind == StepKind::convolution && kernel_norms_.contains(fused.inputs[0]));
  if (needs_no_mask) return apply_epilogue(fused, convolve(x, step.weight, step.bias), values);
  return Graph::run_step(step, values, input, statistics_rate);
}

}  // namespace keima
