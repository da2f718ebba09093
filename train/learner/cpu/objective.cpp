#include "train/learner/cpu/objective.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "net/backend/cpu/layout.h"

namespace keima::cpu {
namespace {

// Replaces the logits with the loss's gradient, times `weight`. The target may sum to zero.
double cross_entropy(std::span<float> logits, const float* target, float weight) {
  const float top = std::ranges::max(logits);
  float total = 0;
  float mass = 0;
  float hit = 0;
  for (size_t i = 0; i < logits.size(); ++i) {
    mass += target[i];
    hit += target[i] * (logits[i] - top);
    logits[i] = std::exp(logits[i] - top);
    total += logits[i];
  }
  const float share = mass / total;
  for (size_t i = 0; i < logits.size(); ++i) logits[i] = weight * (logits[i] * share - target[i]);
  return mass * std::log(total) - hit;
}

// The output's tanh is 2p - 1, where p is the chance of a target of 1. So p's logit is twice
// the output.
double point_cross_entropy(OutputView output, std::span<const float> target, float weight) {
  const auto share = 1 / static_cast<float>(target.size());
  double loss = 0;
  double product = 1;  // Saves a logarithm a point. No factor is over 2, and no board has 1,000.
  for (size_t point = 0; point < target.size(); ++point) {
    const float logit = 2 * output.values[point * kBlock];
    const float wanted = (target[point] + 1) / 2;
    const float odds = std::exp(-std::abs(logit));
    loss += std::max(logit, 0.0F) - logit * wanted;
    product *= 1 + odds;
    const float chance = (logit > 0 ? 1 : odds) / (1 + odds);
    output.gradient[point * kBlock] = 2 * weight * share * (chance - wanted);
  }
  return (loss + std::log(product)) * share;
}

// The weight and `share` stay apart, so that the gradient is rounded to a float only once.
double huber(OutputView output, std::span<const float> target, const TrainedHead& head,
             double share) {
  const double delta = head.huber_delta;
  const auto count = static_cast<double>(target.size());
  double loss = 0;
  for (size_t i = 0; i < target.size(); ++i) {
    const double error = output.values[i] - target[i];
    const double size = std::abs(error);
    loss += size < delta ? size * size / 2 : delta * (size - delta / 2);
    output.gradient[i] =
        static_cast<float>(head.weight * std::clamp(error, -delta, delta) * share / count);
  }
  return loss / count;
}

// Copies a row's logits for the points and the pass, which is how the target is laid out.
void gather_moves(OutputView points, OutputView pass, std::span<float> logits) {
  for (size_t i = 0; i + 1 < logits.size(); ++i) logits[i] = points.values[i * kBlock];
  logits.back() = *pass.values;
}

void scatter_moves(std::span<const float> gradient, OutputView points, OutputView pass) {
  for (size_t i = 0; i + 1 < gradient.size(); ++i) points.gradient[i * kBlock] = gradient[i];
  *pass.gradient = gradient.back();
}

bool agree_on_best(std::span<const float> logits, std::span<const float> target) {
  return std::ranges::max_element(logits) - logits.begin() ==
         std::ranges::max_element(target) - target.begin();
}

OutputView advanced(OutputView output, size_t floats) {
  return {output.values + floats, output.gradient + floats};
}

}  // namespace

void Objective::add(const Chunk& chunk, std::span<const OutputView> outputs, size_t batch_rows,
                    Losses& losses) const {
  const double share = 1 / static_cast<double>(batch_rows);
  std::vector<float> logits(chunk.area() + 1);
  for (const TrainedHead& trained : heads_) {
    const Head& head = *trained.head;
    const HeadTargets& targets = chunk.targets[head];
    if (targets.values.empty()) continue;
    const size_t size = head.size(chunk.area());
    const size_t stride = (head.is_spatial() ? chunk.area() : 1) * padded(head.channels);
    const auto weight = static_cast<float>(trained.weight * share);
    double& loss = losses.heads[head];
    for (size_t row = 0; row < chunk.rows; ++row) {
      if (!targets.known.empty() && targets.known[row] == 0) continue;
      const std::span target(&targets.values[row * size], size);
      const OutputView output = advanced(outputs[trained.output], row * stride);
      switch (head.loss) {
        case Loss::move_cross_entropy: {
          const OutputView pass = advanced(outputs[trained.pass_output], row * kBlock);
          gather_moves(output, pass, logits);
          if (&head == &policy_head() && agree_on_best(logits, target)) losses.accuracy += share;
          loss += share * cross_entropy(logits, target.data(), weight);
          scatter_moves(logits, output, pass);
          break;
        }
        case Loss::class_cross_entropy:
          std::copy_n(output.values, size, output.gradient);
          loss += share * cross_entropy({output.gradient, size}, target.data(), weight);
          break;
        case Loss::huber:
          loss += share * huber(output, target, trained, share);
          break;
        case Loss::point_cross_entropy:
          loss += share * point_cross_entropy(output, target, weight);
          break;
      }
    }
  }
}

Losses Objective::total(std::span<const Losses> parts) const {
  Losses sum;
  for (const Losses& part : parts) sum.accuracy += part.accuracy;
  for (const TrainedHead& trained : heads_) {
    double& loss = sum.heads[*trained.head];
    for (const Losses& part : parts) loss += part.heads[*trained.head];
    sum.total += trained.weight * loss;
  }
  return sum;
}

}  // namespace keima::cpu
