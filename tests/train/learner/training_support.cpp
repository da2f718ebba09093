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

void append_target(const Head& head, int area, Random& random, std::vector<float>& values) {
  const auto size = static_cast<int>(head.size(area));
  if (head.loss == Loss::move_cross_entropy || head.loss == Loss::class_cross_entropy)
    return append_distribution(values, size, random);
  for (int i = 0; i < size; ++i) {
    const double x = random.normal();
    values.push_back(static_cast<float>(head.loss == Loss::huber ? x : std::tanh(3 * x)));
  }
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

double huber(double error, double delta) {
  return std::abs(error) < delta ? error * error / 2 : delta * (std::abs(error) - delta / 2);
}

double ownership_entropy(double output, double target) {
  const double predicted = std::tanh(output);
  return -(1 + target) / 2 * std::log((1 + predicted) / 2) -
         (1 - target) / 2 * std::log((1 - predicted) / 2);
}

double row_loss(Loss loss, double delta, const std::vector<double>& outputs, const float* target) {
  if (loss == Loss::move_cross_entropy || loss == Loss::class_cross_entropy)
    return cross_entropy(outputs, target);
  double sum = 0;
  for (size_t i = 0; i < outputs.size(); ++i)
    sum += loss == Loss::huber ? huber(outputs[i] - target[i], delta)
                               : ownership_entropy(outputs[i], target[i]);
  return sum / static_cast<double>(outputs.size());
}

}  // namespace

PerHead<double> head_weights(double value, double score, double ownership) {
  PerHead<double> weights = default_head_weights();
  weights["value"] = value;
  weights["score"] = score;
  weights["ownership"] = ownership;
  return weights;
}

Model network_with_every_head(int blocks, int channels) {
  std::vector<HeadShape> extra;
  for (const Head& head : all_heads()) {
    if (!head.is_required) extra.push_back(head.shape());
  }
  return with_random_tensors(make_residual_network(blocks, channels, 1, extra), 2);
}

Model small_network() { return with_random_tensors(make_residual_network(3, 7, 1), 2); }

TrainingBatch random_batch(const Model& model, int width, int height, int count, uint64_t seed) {
  Random random(mix(seed));
  TrainingBatch batch;
  batch.input = random_rows(model, width, height, count, seed);
  for (int row = 0; row < count; ++row) {
    for (const Head& head : all_heads()) {
      if (!model.has_output(head.name)) continue;
      append_target(head, width * height, random, batch.targets[head].values);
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
  const size_t from_area = from.width * from.height;
  // Each board is followed by `extra` values, which stay last.
  const auto moved = [&]<typename Number>(const std::vector<Number>& boards, size_t extra) {
    std::vector<Number> result(boards.size() / (from_area + extra) * (area + extra));
    for (size_t i = 0; i < boards.size(); ++i) {
      const size_t point = i % (from_area + extra);
      const size_t to = point < from_area ? point / from.width * width + point % from.width : area;
      result[i / (from_area + extra) * (area + extra) + to] = boards[i];
    }
    return result;
  };
  padded.input.planes = moved(from.planes, 0);
  for (const Head& head : all_heads()) {
    if (head.is_spatial())
      padded.targets[head].values = moved(batch.targets[head].values, head.size(area) - area);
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
  for (const Head& head : all_heads()) append(a.targets[head].values, b.targets[head].values);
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
  Losses losses;
  for (ptrdiff_t row = 0; row < rows; ++row) {
    const auto output = [&](std::string_view name) {
      const std::vector<double>& all = outputs[model.output_index(name)];
      const ptrdiff_t size = std::ssize(all) / rows;
      return std::vector<double>(all.begin() + row * size, all.begin() + (row + 1) * size);
    };
    for (const Head& head : all_heads()) {
      if (!model.has_output(head.name)) continue;
      std::vector<double> values = output(head.name);
      if (head.layout() == HeadLayout::moves)
        values.push_back(output(head.shape().pass_output())[0]);
      const float* target = &batch.targets[head].values[row * values.size()];
      const double loss =
          row_loss(head.loss, head.in_points ? settings.score_delta : 0.5, values, target) / rows;
      losses.heads[head] += loss;
      losses.total += settings.head_weights[head] * loss;
    }
  }
  return losses;
}

void expect_near(const Losses& actual, const Losses& expected) {
  constexpr double kTolerance = 1e-4;
  EXPECT_NEAR(actual.total, expected.total, kTolerance);
  for (const Head& head : all_heads())
    EXPECT_NEAR(actual.heads[head], expected.heads[head], kTolerance) << head.name;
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
