#include "tests/train/learner/training_support.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "base/random.h"
#include "net/backend/torch_library.h"
#include "net/graph/architecture.h"
#include "tests/support/test_device.h"
#include "train/learner/cpu/cpu_learner.h"

namespace keima {
namespace {

// Peaked, as a search's policy is.
void append_distribution(std::vector<float>& values, int size, Random& random) {
  std::vector<double> weights(size);
  for (double& weight : weights) weight = std::exp(3 * random.normal());
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (const double weight : weights) values.push_back(static_cast<float>(weight / sum));
}

double cross_entropy(const std::vector<double>& logits, const float* probabilities) {
  double sum = 0;
  for (const double logit : logits) sum += std::exp(logit);
  double loss = 0;
  for (size_t i = 0; i < logits.size(); ++i) {
    loss -= probabilities[i] * std::log(std::exp(logits[i]) / sum);
  }
  return loss;
}

double huber(double error) {
  return std::abs(error) < 0.5 ? error * error / 2 : 0.5 * (std::abs(error) - 0.25);
}

double ownership_entropy(double output, double target) {
  const double predicted = std::tanh(output);
  return -(1 + target) / 2 * std::log((1 + predicted) / 2) -
         (1 - target) / 2 * std::log((1 - predicted) / 2);
}

}  // namespace

Model small_network() { return with_random_tensors(make_residual_network(3, 7, 1), 2); }

TrainingBatch random_batch(const Model& model, int width, int height, int count, uint64_t seed) {
  Random random(mix(seed));
  TrainingBatch batch;
  batch.input = random_rows(model, width, height, count, seed);
  for (int row = 0; row < count; ++row) {
    append_distribution(batch.policy, width * height + 1, random);
    append_distribution(batch.value, 3, random);
    batch.score.push_back(static_cast<float>(random.normal()));
    for (int point = 0; point < width * height; ++point) {
      batch.ownership.push_back(static_cast<float>(std::tanh(3 * random.normal())));
    }
  }
  return batch;
}

TrainingBatch pad(const TrainingBatch& batch, int width, int height) {
  const InputRows& from = batch.input;
  const size_t area = width * height;
  TrainingBatch padded = batch;
  padded.padded = true;
  padded.input.width = width;
  padded.input.height = height;
  const size_t words = from.planes.size() / from.count / from.width / from.height;
  padded.input.planes.assign(from.count * words * area, 0);
  padded.ownership.assign(from.count * area, 0);
  padded.policy.assign(from.count * (area + 1), 0);
  const int from_area = from.width * from.height;
  for (int row = 0; row < from.count; ++row) {
    for (int point = 0; point < from_area; ++point) {
      const int to = point / from.width * width + point % from.width;
      for (size_t board = row * words; board < (row + 1) * words; ++board)
        padded.input.planes[board * area + to] = from.planes[board * from_area + point];
      padded.ownership[row * area + to] = batch.ownership[row * from_area + point];
      padded.policy[row * (area + 1) + to] = batch.policy[row * (from_area + 1) + point];
    }
    padded.policy[row * (area + 1) + area] = batch.policy[row * (from_area + 1) + from_area];
  }
  return padded;
}

TrainingBatch join(TrainingBatch a, const TrainingBatch& b) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  a.input.count += b.input.count;
  append(a.input.planes, b.input.planes);
  append(a.input.globals, b.input.globals);
  append(a.policy, b.policy);
  append(a.value, b.value);
  append(a.score, b.score);
  append(a.ownership, b.ownership);
  return a;
}

bool is_testing_torch() { return std::getenv("KEIMA_TEST_DEVICE") != nullptr; }

std::unique_ptr<Learner> make_learner(const Model& model, const LearnerSettings& settings,
                                      int threads, Precision precision) {
  return is_testing_torch() ? make_torch_learner(model, settings, threads, precision)
                            : make_cpu_learner(model, settings, threads);
}

std::unique_ptr<Learner> make_torch_learner(const Model& model, const LearnerSettings& settings,
                                            int threads, Precision precision) {
  setenv("KEIMA_BF16", precision == Precision::bf16 ? "1" : "0", /*overwrite=*/1);
  return static_cast<const TorchTraining*>(torch_service(TorchTraining::kServiceName))
      ->make_learner(model, settings, device_under_test(), threads);
}

Losses reference_losses(const Model& model, const TrainingBatch& batch,
                        const LearnerSettings& settings, Statistics statistics) {
  const std::vector<std::vector<double>> outputs =
      reference_outputs(model, batch.input, statistics);
  const int rows = batch.input.count;
  const ptrdiff_t area = batch.input.width * batch.input.height;
  Losses losses;
  for (ptrdiff_t row = 0; row < rows; ++row) {
    const auto output = [&](const char* name) {
      const std::vector<double>& all = outputs[model.output_index(name)];
      const ptrdiff_t size = std::ssize(all) / rows;
      return std::vector<double>(all.begin() + row * size, all.begin() + (row + 1) * size);
    };
    std::vector<double> moves = output("policy");
    moves.push_back(output("pass")[0]);
    losses.policy += cross_entropy(moves, &batch.policy[row * (area + 1)]) / rows;
    losses.value += cross_entropy(output("value"), &batch.value[row * 3]) / rows;
    losses.score += huber(output("score")[0] - batch.score[row]) / rows;
    const std::vector<double> ownership = output("ownership");
    for (ptrdiff_t point = 0; point < area; ++point) {
      losses.ownership += ownership_entropy(ownership[point], batch.ownership[row * area + point]) /
                          static_cast<double>(rows * area);
    }
  }
  losses.total = losses.policy + settings.value_weight * losses.value +
                 settings.score_weight * losses.score +
                 settings.ownership_weight * losses.ownership;
  return losses;
}

void expect_near(const Losses& actual, const Losses& expected) {
  constexpr double kTolerance = 1e-4;
  EXPECT_NEAR(actual.total, expected.total, kTolerance);
  EXPECT_NEAR(actual.policy, expected.policy, kTolerance);
  EXPECT_NEAR(actual.value, expected.value, kTolerance);
  EXPECT_NEAR(actual.score, expected.score, kTolerance);
  EXPECT_NEAR(actual.ownership, expected.ownership, kTolerance);
}

void expect_near(const Model& actual, const Model& expected, double tolerance) {
  for (const auto& [name, tensor] : expected.tensors) {
    const std::vector<float>& values = actual.tensors.at(name).values;
    ASSERT_EQ(values.size(), tensor.values.size()) << name;
    for (size_t i = 0; i < values.size(); ++i) {
      const double scale = std::max(1.0F, std::abs(tensor.values[i]));
      ASSERT_NEAR(values[i], tensor.values[i], tolerance * scale) << name << "[" << i << "]";
    }
  }
}

}  // namespace keima
