#include "train/learner/cpu/updater.h"

#include <algorithm>
#include <cmath>

#include "train/learner/learning_rule.h"

namespace keima::cpu {
namespace {

// Of a matrix with a column for each output. See Muon.
Floats orthogonalise(const float* update, size_t rows, size_t columns,
                     const GradientKernels& kernels) {
  double square = 0;
  for (size_t i = 0; i < rows * columns; ++i) square += update[i] * update[i];
  const auto factor = static_cast<float>(1 / std::max(std::sqrt(square), Muon::kSmallestNorm));
  Floats x(rows * columns);
  for (size_t i = 0; i < x.size(); ++i) x[i] = factor * update[i];

  // left' · right, where `right` has `columns`.
  const auto product = [&](const Floats& left, size_t width, const Floats& right) {
    Floats result(width * columns);
    kernels.add_products(Blocks<const float>::by_rows(left.data(), width),
                         Blocks<const float>::by_rows(right.data(), columns), left.size() / width,
                         Blocks<float>::by_rows(result.data(), columns));
    return result;
  };
  Floats transposed(x.size());
  for (int iteration = 0; iteration < Muon::kIterations; ++iteration) {
    const Floats gram = product(x, columns, x);
    Floats polynomial = product(gram, columns, gram);
    for (size_t i = 0; i < gram.size(); ++i)
      polynomial[i] = float{Muon::kQuintic} * polynomial[i] + float{Muon::kCubic} * gram[i];
    for (size_t i = 0; i < columns; ++i) polynomial[i * columns + i] += float{Muon::kLinear};
    for (size_t first = 0; first < rows; first += kBlock) {
      for (size_t column = 0; column < columns; ++column) {
        for (size_t row = first; row < first + kBlock; ++row)
          transposed[column * rows + row] = x[row * columns + column];
      }
    }
    x = product(transposed, rows, polynomial);
  }
  return x;
}

}  // namespace

void flush_to_zero(float* values, size_t count, double limit) {
  const auto least = static_cast<float>(limit);
  for (size_t i = 0; i < count; ++i) values[i] = std::abs(values[i]) <= least ? 0 : values[i];
}

struct Updater::Slices {
  size_t size;
  float* weights;
  float* gradient;
  float* momentum;
  float* mean_square;
};

Updater::Updater(const Parameters& parameters, const LearnerSettings& settings,
                 const GradientKernels& kernels)
    : parameters_(parameters),
      settings_(settings),
      kernels_(kernels),
      momentum_(parameters.size()),
      mean_square_(parameters.size()) {}

void Updater::update(const Parameter& parameter, float* weights, float* gradients,
                     double learning_rate) {
  const size_t offset = parameter.offset;
  const Slices own = {parameter.size(), weights + offset, gradients + offset, &momentum_[offset],
                      &mean_square_[offset]};
  flush_to_zero(own.momentum, own.size, kNegligible);
  flush_to_zero(own.mean_square, own.size, kNegligible * kNegligible);
  const auto rate = static_cast<float>(learning_rate);
  if (settings_.optimiser == Optimiser::sgd) return sgd(own, rate);
  if (parameter.kind != Parameter::Kind::vector) {
    const auto kept = static_cast<float>(1 - learning_rate * settings_.weight_decay);
    for (size_t i = 0; i < own.size; ++i) own.weights[i] *= kept;
  }
  if (settings_.optimiser == Optimiser::muon && parameter.kind == Parameter::Kind::filter)
    return muon(parameter, own, rate);
  adam(own, learning_rate);
}

void Updater::sgd(const Slices& own, float rate) const {
  const auto kept = static_cast<float>(settings_.momentum);
  const auto decay = static_cast<float>(settings_.weight_decay);
  for (size_t i = 0; i < own.size; ++i) {
    own.momentum[i] = kept * own.momentum[i] + own.gradient[i] + decay * own.weights[i];
    own.weights[i] -= rate * own.momentum[i];
  }
}

void Updater::muon(const Parameter& filter, const Slices& own, float rate) const {
  const auto kept = static_cast<float>(settings_.momentum);
  for (size_t i = 0; i < own.size; ++i) {
    own.momentum[i] = kept * own.momentum[i] + own.gradient[i];
    own.gradient[i] += kept * own.momentum[i];
  }
  const Floats update =
      orthogonalise(own.gradient, filter.taps * filter.inputs, filter.outputs, kernels_);
  const auto step = static_cast<float>(
      rate * Muon::scale(filter.shape[0], filter.shape[1] * static_cast<int64_t>(filter.taps)));
  for (size_t i = 0; i < own.size; ++i) own.weights[i] -= step * update[i];
}

void Updater::adam(const Slices& own, double rate) const {
  const auto unbiased = [&](double beta) { return 1 - std::pow(beta, steps_.value()); };
  const auto mean_rate = static_cast<float>(1 - settings_.momentum);
  const auto square_rate = static_cast<float>(1 - kAdamBeta2);
  const auto square_factor = static_cast<float>(1 / unbiased(kAdamBeta2));
  const auto step = static_cast<float>(rate / unbiased(settings_.momentum));
  for (size_t i = 0; i < own.size; ++i) {
    const float gradient = own.gradient[i];
    own.momentum[i] += mean_rate * (gradient - own.momentum[i]);
    own.mean_square[i] += square_rate * (gradient * gradient - own.mean_square[i]);
    own.weights[i] -= step * own.momentum[i] /
                      (std::sqrt(own.mean_square[i] * square_factor) + float{kAdamEpsilon});
  }
}

void Updater::save(TensorMap& state) const {
  const std::string prefix = state_prefix(settings_.optimiser);
  state[prefix + "steps"] = steps_.tensor();
  parameters_.write(momentum_, prefix + "momentum/", Parameters::Which::trainable, state);
  parameters_.write(mean_square_, prefix + "mean_square/", Parameters::Which::trainable, state);
}

void Updater::restore(const TensorMap& state) {
  if (is_from_another_optimiser(state, settings_.optimiser)) {
    steps_ = {};
    std::ranges::fill(momentum_, 0.0F);
    std::ranges::fill(mean_square_, 0.0F);
    return;
  }
  const std::string prefix = state_prefix(settings_.optimiser);
  Floats momentum = parameters_.read(state, prefix + "momentum/", Parameters::Which::trainable);
  Floats mean_square =
      parameters_.read(state, prefix + "mean_square/", Parameters::Which::trainable);
  steps_ = StepCount::read(state, prefix + "steps");
  momentum_ = std::move(momentum);
  mean_square_ = std::move(mean_square);
}

}  // namespace keima::cpu
