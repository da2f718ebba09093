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

// The output's tanh is 2p - 1, where p is the chance that the point is ours. So p's logit is twice
// the output.
double ownership_loss(OutputView output, std::span<const float> target, float weight) {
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

double huber(double error) {
  const double size = std::abs(error);
  return size < kHuberDelta ? size * size / 2 : kHuberDelta * (size - kHuberDelta / 2);
}

OutputView from_point(OutputView output, size_t point) {
  return {output.values + point * kBlock, output.gradient + point * kBlock};
}

}  // namespace

void Objective::add(const Chunk& chunk, std::span<const OutputView> outputs, size_t batch_rows,
                    Losses& losses) const {
  const size_t area = chunk.area();
  const double share = 1 / static_cast<double>(batch_rows);
  const auto weighted = [&](double weight) { return static_cast<float>(weight * share); };
  std::vector<float> logits(area + 1);
  for (size_t row = 0; row < chunk.rows; ++row) {
    const auto board = [&](int output) { return from_point(outputs[output], row * area); };
    const auto vector = [&](int output) { return from_point(outputs[output], row); };
    const auto gather_moves = [&](int points, int pass) {
      for (size_t i = 0; i < area; ++i) logits[i] = board(points).values[i * kBlock];
      logits[area] = *vector(pass).values;
    };
    const auto move_loss = [&](int points, int pass, const float* target, double weight) {
      const double loss = cross_entropy(logits, target, weighted(weight));
      for (size_t i = 0; i < area; ++i) board(points).gradient[i * kBlock] = logits[i];
      *vector(pass).gradient = logits[area];
      return loss;
    };

    const std::span policy(&chunk.policy[row * (area + 1)], area + 1);
    gather_moves(index_.policy, index_.pass);
    if (std::ranges::max_element(logits) - logits.begin() ==
        std::ranges::max_element(policy) - policy.begin()) {
      losses.accuracy += share;
    }
    losses.policy += share * move_loss(index_.policy, index_.pass, policy.data(), 1);
    if (index_.reply >= 0 && !chunk.reply.empty()) {
      gather_moves(index_.reply, index_.reply_pass);
      losses.reply += share * move_loss(index_.reply, index_.reply_pass,
                                        &chunk.reply[row * (area + 1)], settings_.reply_weight);
    }

    const OutputView value = vector(index_.value);
    std::copy_n(value.values, kOutcomes, value.gradient);
    losses.value +=
        share * cross_entropy({value.gradient, kOutcomes}, &chunk.value[row * kOutcomes],
                              weighted(settings_.value_weight));

    // Where it is not known, the target is zero too.
    const float has_score = chunk.known[2 * row];
    const double error = *vector(index_.score).values * has_score - chunk.score[row];
    losses.score += share * huber(error);
    *vector(index_.score).gradient =
        has_score * weighted(settings_.score_weight * std::clamp(error, -kHuberDelta, kHuberDelta));

    const float has_ownership = chunk.known[2 * row + 1];
    losses.ownership +=
        share * has_ownership *
        ownership_loss(board(index_.ownership), {&chunk.ownership[row * area], area},
                       has_ownership * weighted(settings_.ownership_weight));
  }
}

Losses Objective::total(std::span<const Losses> parts) const {
  Losses sum;
  for (const Losses& part : parts) {
    for (const auto loss : {&Losses::policy, &Losses::value, &Losses::score, &Losses::ownership,
                            &Losses::reply, &Losses::accuracy}) {
      sum.*loss += part.*loss;
    }
  }
  sum.total = sum.policy + settings_.value_weight * sum.value + settings_.score_weight * sum.score +
              settings_.ownership_weight * sum.ownership + settings_.reply_weight * sum.reply;
  return sum;
}

}  // namespace keima::cpu
