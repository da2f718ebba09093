#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "net/graph/architecture.h"
#include "tests/train/learner/training_support.h"

namespace keima {
namespace {

using Values = std::vector<double>;

constexpr double kRate = 0.01;
constexpr double kMomentum = 0.8;
constexpr double kDecay = 0.3;

// Row-major matrices, where `a` has `rows` rows.
Values multiply(const Values& a, const Values& b, size_t rows) {
  const size_t inner = a.size() / rows;
  const size_t columns = b.size() / inner;
  Values product(rows * columns);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t k = 0; k < inner; ++k) {
      for (size_t j = 0; j < columns; ++j) {
        product[i * columns + j] += a[i * inner + k] * b[k * columns + j];
      }
    }
  }
  return product;
}

Values muon_direction(Values x, size_t rows) {
  const size_t columns = x.size() / rows;
  const double norm = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
  for (double& element : x) element /= norm;
  for (int iteration = 0; iteration < 5; ++iteration) {
    Values transposed(x.size());
    for (size_t i = 0; i < x.size(); ++i) transposed[i % columns * rows + i / columns] = x[i];
    const Values gram = multiply(x, transposed, rows);
    const Values cubic = multiply(gram, x, rows);
    const Values quintic = multiply(gram, cubic, rows);
    for (size_t i = 0; i < x.size(); ++i) {
      x[i] = 3.4445 * x[i] - 4.7750 * cubic[i] + 2.0315 * quintic[i];
    }
  }
  for (double& element : x) element *= 0.2 * std::sqrt(std::max(rows, columns));
  return x;
}

// The optimisers' textbook forms, for one tensor.
class Textbook {
 public:
  Textbook(Optimiser optimiser, size_t size, bool is_in_trunk)
      : optimiser_(optimiser), is_in_trunk_(is_in_trunk), mean_(size), square_(size) {}

  // What a step subtracts from the weights, per unit of learning rate.
  Values direction(const Tensor& weights, const Values& gradient) {
    ++steps_;
    if (optimiser_ == Optimiser::sgd) {
      for (size_t i = 0; i < mean_.size(); ++i) {
        mean_[i] = kMomentum * mean_[i] + gradient[i] + kDecay * weights.values[i];
      }
      return mean_;
    }
    const bool is_filter = weights.shape.size() == 4 && is_in_trunk_;
    Values result = optimiser_ == Optimiser::muon && is_filter ? muon(gradient, weights.shape[0])
                                                               : adam(gradient);
    if (weights.shape.size() > 1) {
      for (size_t i = 0; i < result.size(); ++i) result[i] += kDecay * weights.values[i];
    }
    return result;
  }

 private:
  Values muon(Values gradient, size_t rows) {
    for (size_t i = 0; i < mean_.size(); ++i) {
      mean_[i] = kMomentum * mean_[i] + gradient[i];
      gradient[i] += kMomentum * mean_[i];
    }
    return muon_direction(gradient, rows);
  }

  Values adam(const Values& gradient) {
    Values result(gradient.size());
    for (size_t i = 0; i < mean_.size(); ++i) {
      mean_[i] = kMomentum * mean_[i] + (1 - kMomentum) * gradient[i];
      square_[i] = 0.99 * square_[i] + 0.01 * gradient[i] * gradient[i];
      result[i] = mean_[i] / (1 - std::pow(kMomentum, steps_)) /
                  (std::sqrt(square_[i] / (1 - std::pow(0.99, steps_))) + 1e-8);
    }
    return result;
  }

  Optimiser optimiser_;
  bool is_in_trunk_;
  int steps_ = 0;
  Values mean_;
  Values square_;
};

Values gradient_of(const Model& model, const std::string& name, const TrainingBatch& batch) {
  // The step must dwarf the weights, or their rounding would hide the smallest gradients.
  constexpr double kHugeRate = 1e9;
  const auto learner = make_learner(model, kPlainDescent);
  learner->step(batch, kHugeRate);
  const std::vector<float> after = learner->network().tensors.at(name).values;
  const std::vector<float>& before = model.tensors.at(name).values;
  Values gradient(before.size());
  for (size_t i = 0; i < before.size(); ++i) gradient[i] = (before[i] - after[i]) / kHugeRate;
  return gradient;
}

void expect_textbook_steps(Optimiser optimiser, Model model, const std::string& name) {
  LearnerSettings settings = kPlainDescent;
  settings.optimiser = optimiser;
  settings.momentum = kMomentum;
  settings.weight_decay = kDecay;
  const auto learner = make_learner(model, settings);
  Textbook textbook(optimiser, model.tensors.at(name).values.size(), !name.starts_with("value"));
  for (int step = 0; step < 3; ++step) {
    const TrainingBatch batch = random_batch(model, 4, 4, 8, step);
    const Tensor before = model.tensors.at(name);
    const Values expected = textbook.direction(before, gradient_of(model, name, batch));
    learner->step(batch, kRate);
    model = learner->network();
    std::vector<float> actual = model.tensors.at(name).values;
    for (size_t i = 0; i < actual.size(); ++i) actual[i] = (before.values[i] - actual[i]) / kRate;
    EXPECT_LT(relative_error(actual, expected), 1e-3) << name << ", step " << step;
  }
}

std::string optimiser_name(const testing::TestParamInfo<Optimiser>& test) {
  return std::array{"muon", "adamw", "sgd"}.at(test.index);
}

class EveryOptimiser : public testing::TestWithParam<Optimiser> {};

TEST_P(EveryOptimiser, FollowsItsTextbookForm) {
  for (const char* name : {"block2.a.conv.weight", "value.conv.weight", "stem.norm.bias"}) {
    expect_textbook_steps(GetParam(), small_network(), name);
  }
  const Model nested = with_random_tensors(make_network({Architecture::nested, {1, 12}}, 1), 2);
  expect_textbook_steps(GetParam(), nested, "block1.up.conv.weight");
}

TEST_P(EveryOptimiser, OverfitsASmallBatch) {
  const Model model = make_residual_network(1, 16, 1);
  const TrainingBatch batch = random_batch(model, 4, 4, 4, 1);
  const bool sgd = GetParam() == Optimiser::sgd;
  for (const Precision precision : {Precision::fp32, Precision::bf16}) {
    if (precision == Precision::bf16 && !is_testing_torch()) continue;
    const LearnerSettings settings = {
        .optimiser = GetParam(), .weight_decay = 1e-4, .head_weights = head_weights(1, 0.5, 1.5)};
    const auto learner = make_learner(model, settings, 1, precision);
    const Losses before = learner->measure(batch);
    for (int step = 0; step < 80; ++step) learner->step(batch, sgd ? 0.05 : 0.01);
    const Losses after = learner->measure(batch);
    // The soft targets' own entropy is most of what remains.
    EXPECT_LT(after.heads["policy"], 0.55 * before.heads["policy"]);
    EXPECT_LT(after.heads["value"], 0.7 * before.heads["value"]);
    EXPECT_LT(after.heads["score"], 0.05 * before.heads["score"]);
    EXPECT_LT(after.heads["ownership"], 0.45 * before.heads["ownership"]);
  }
}

TEST_P(EveryOptimiser, LeavesTheWeightsOfAnUnusedInputAtZero) {
  const Model model = make_residual_network(1, 8, 1);
  const int globals = model.input_channels(Op::globals);
  TrainingBatch batch = random_batch(model, 4, 4, 4, 1);
  for (int row = 0; row < batch.input.count; ++row) batch.input.globals[row * globals] = 0;
  const auto learner = make_learner(model, {.optimiser = GetParam()});
  for (int step = 0; step < 5; ++step) learner->step(batch, kRate);
  const std::vector<float> weights = learner->network().tensors.at("stem.globals.weight").values;
  for (size_t i = 0; i < weights.size(); ++i) EXPECT_EQ(weights[i] == 0, i % globals == 0) << i;
}

TEST_P(EveryOptimiser, FlushesWhatHasDecayedToAlmostNothing) {
  const Model model = make_residual_network(1, 8, 1);
  const LearnerSettings settings = {.optimiser = GetParam()};
  TensorMap state = make_learner(model, settings)->state();
  for (auto& [name, tensor] : state) {
    if (name.ends_with("stem.globals.weight")) std::ranges::fill(tensor.values, 1e-37F);
  }
  TrainingBatch batch = random_batch(model, 4, 4, 4, 1);
  std::ranges::fill(batch.input.globals, 0.0F);

  const auto learner = make_learner(model, settings);
  learner->restore(state);
  for (int step = 0; step < 3; ++step) learner->step(batch, kRate);
  for (const auto& [name, tensor] : learner->state()) {
    if (!name.ends_with("stem.globals.weight")) continue;
    EXPECT_EQ(tensor.values, std::vector<float>(tensor.values.size())) << name;
  }
}

TEST_P(EveryOptimiser, ContinuesExactlyFromItsState) {
  const LearnerSettings settings = {.optimiser = GetParam()};
  const Model model = small_network();
  const auto original = make_learner(model, settings);
  for (int step = 0; step < 6; ++step) original->step(random_batch(model, 4, 4, 4, step), kRate);

  const auto resumed = make_learner(original->network(), settings);
  resumed->restore(original->state());
  for (int step = 6; step < 9; ++step) {
    const TrainingBatch batch = random_batch(model, 4, 4, 4, step);
    EXPECT_EQ(resumed->step(batch, kRate).total, original->step(batch, kRate).total);
  }
  EXPECT_TRUE(resumed->network() == original->network());
  EXPECT_TRUE(resumed->state() == original->state());
}

INSTANTIATE_TEST_SUITE_P(, EveryOptimiser,
                         testing::Values(Optimiser::muon, Optimiser::adamw, Optimiser::sgd),
                         optimiser_name);

TEST(Muon, HandlesAFilterWithMoreRowsThanColumns) {
  expect_textbook_steps(Optimiser::muon, make_residual_network(0, 150, 1), "stem.conv.weight");
}

}  // namespace
}  // namespace keima
