#include "train/learner/cpu/differentiator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "net/backend/cpu/subnormals.h"

namespace keima::cpu {

Differentiator::Differentiator(const Model& model, const Parameters& parameters,
                               const LearnerSettings& settings, const VectorTarget& target,
                               ThreadPool& pool)
    : pool_(pool),
      network_{model,
               parameters,
               make_program(model),
               Objective(model, settings),
               *target.kernels,
               gradient_kernels(target),
               std::vector<Layer>(model.nodes.size())} {
  for (int worker = 0; worker < pool.size(); ++worker) runners_.emplace_back(network_);
}

Losses Differentiator::measure(const CpuBatch& batch, const Floats& values) {
  prepare(batch, values);
  std::vector<Instruction> instructions;
  for (const Instruction& instruction :
       std::span(network_.program.instructions).first(network_.program.forward_end)) {
    if (instruction.task == Task::normalise) set_factors(instruction.node, values.data());
    if (instruction.task != Task::measure) instructions.push_back(instruction);
  }
  run(instructions);
  return losses();
}

Losses Differentiator::differentiate(const CpuBatch& batch, const Floats& values,
                                     Floats& gradients) {
  prepare(batch, values);
  std::ranges::fill(gradients, 0.0F);
  const auto points = static_cast<double>(batch.points);
  const std::vector<Instruction>& all = network_.program.instructions;
  for (auto first = all.begin(); first != all.end();) {
    if (first->task == Task::normalise) find_statistics(first->node, points, gradients);
    if (first->task == Task::back_normalise) find_slopes(first->node, points, gradients);
    const auto end = std::ranges::find_if(first + 1, all.end(), &Instruction::starts_phase);
    run({first, end});
    first = end;
  }
  const std::vector<Parameter>& parameters = network_.parameters.all();
  pool_.share(parameters.size(), [&](size_t i) { gather_gradient(parameters[i], gradients); });
  return losses();
}

void Differentiator::prepare(const CpuBatch& batch, const Floats& values) {
  network_.values = values.data();
  std::vector<int> tile_sides;
  std::vector<size_t> firsts;  // Of each Runner's chunks, which hold like shares of the points.
  size_t points = 0;
  for (size_t i = 0; i < batch.chunks.size(); ++i) {
    const Chunk& chunk = batch.chunks[i];
    if (std::ranges::count(tile_sides, chunk.tile_side) == 0) tile_sides.push_back(chunk.tile_side);
    const size_t own = chunk.rows * chunk.area();
    firsts.resize(1 + (points + own / 2) * runners_.size() / batch.points, i);
    points += own;
  }
  firsts.resize(runners_.size() + 1, batch.chunks.size());
  pool_.run([&](int worker) {
    runners_[worker].start(
        std::span(batch.chunks).subspan(firsts[worker], firsts[worker + 1] - firsts[worker]),
        batch.rows);
  });
  pool_.share(network_.program.forward_end,
              [&](size_t i) { pack_weights(network_.program.instructions[i], tile_sides); });
}

void Differentiator::pack_weights(const Instruction& instruction, std::span<const int> tile_sides) {
  if (instruction.node == kNoValue) return;
  [[maybe_unused]] const FlushSubnormals flush;
  const Parameter* weight = network_.parameters.of(instruction.node).weight;
  LayerWeights& weights = network_.layers[instruction.node].weights;
  if (instruction.task == Task::dense) weights.pack_matrix(*weight, network_.values);
  if (instruction.task == Task::input_convolution)
    weights.pack_input_filters(*weight, network_.values);
  if (instruction.task != Task::convolve) return;
  for (const int side : tile_sides) weights.pack_filters(*weight, network_.values, side);
}

void Differentiator::run(std::span<const Instruction> instructions) {
  pool_.run([&](int worker) { runners_[worker].run(instructions); });
}

Losses Differentiator::losses() const {
  std::vector<Losses> parts;
  parts.reserve(runners_.size());
  for (const Runner& runner : runners_) parts.push_back(runner.losses());
  return network_.objective.total(parts);
}

std::vector<double> Differentiator::take_totals(size_t channels) {
  std::vector<double> totals(2 * channels);
  for (Runner& runner : runners_) {
    for (size_t i = 0; i < totals.size(); ++i) totals[i] += std::exchange(runner.totals()[i], 0);
  }
  return totals;
}

void Differentiator::set_factors(int node, const float* statistics) {
  const NodeParameters& own = network_.parameters.of(node);
  const size_t channels = own.weight->outputs;
  Layer& layer = network_.layers[node];
  layer.factors.resize(channels);
  layer.offsets.resize(channels);
  for (size_t c = 0; c < channels; ++c) {
    layer.factors[c] = network_.values[own.weight->offset + c] /
                       std::sqrt(statistics[own.variance->offset + c] + kNormEpsilon);
    layer.offsets[c] =
        network_.values[own.bias->offset + c] - statistics[own.mean->offset + c] * layer.factors[c];
  }
}

void Differentiator::find_statistics(int node, double points, Floats& gradients) {
  const NodeParameters& own = network_.parameters.of(node);
  const size_t channels = own.weight->outputs;
  const std::vector<double> totals = take_totals(channels);
  for (size_t c = 0; c < channels; ++c) {
    const double mean = totals[c] / points;
    gradients[own.mean->offset + c] = static_cast<float>(mean);
    gradients[own.variance->offset + c] =
        static_cast<float>(std::max(totals[channels + c] / points - mean * mean, 0.0));
  }
  set_factors(node, gradients.data());
}

void Differentiator::find_slopes(int node, double points, Floats& gradients) {
  const NodeParameters& own = network_.parameters.of(node);
  const size_t channels = own.weight->outputs;
  const std::vector<double> totals = take_totals(channels);
  Layer& layer = network_.layers[node];
  layer.slopes.resize(3 * channels);
  for (size_t c = 0; c < channels; ++c) {
    const double mean = gradients[own.mean->offset + c];
    const double spread = std::sqrt(gradients[own.variance->offset + c] + kNormEpsilon);
    const double of_weight = (totals[channels + c] - mean * totals[c]) / spread;
    gradients[own.bias->offset + c] = static_cast<float>(totals[c]);
    gradients[own.weight->offset + c] = static_cast<float>(of_weight);
    const double factor = layer.factors[c];
    const double pull = -factor * of_weight / (points * spread);
    layer.slopes[c] = layer.factors[c];
    layer.slopes[channels + c] = static_cast<float>(pull);
    layer.slopes[2 * channels + c] = static_cast<float>(-factor * totals[c] / points - pull * mean);
  }
}

void Differentiator::gather_gradient(const Parameter& parameter, Floats& gradients) {
  float* sum = &gradients[parameter.offset];
  const size_t size = parameter.size();
  for (Runner& runner : runners_) {
    float* part = &runner.gradients()[parameter.offset];
    for (size_t i = 0; i < size; ++i) sum[i] += part[i];
    std::fill_n(part, size, 0.0F);
  }
}

}  // namespace keima::cpu
