#include "train/data/heads.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "train/data/example.h"

namespace keima {
namespace {

bool move_target(std::span<const TargetShare> shares, Shape shape, std::span<float> target) {
  for (const auto& [move, share] : shares) target[shape.index(move)] = share;
  return !shares.empty();
}

// Each move's probability to the power 1 / temperature.
bool label_target(const Label& label, float temperature, std::span<float> target) {
  std::array<float, Label::kNever + 1> by_steps = {TargetShare::kWhole};
  const float step = std::exp(-1 / (Label::kStepsPerLogit * temperature));
  for (int steps = 1; steps < Label::kNever; ++steps) by_steps[steps] = by_steps[steps - 1] * step;
  // A row drops the fraction, so this rounds.
  std::ranges::transform(label.policy, target.begin(),
                         [&](uint8_t steps) { return by_steps[steps] + 0.499F; });
  return true;
}

bool policy_target(const Example& example, std::span<float> target) {
  if (example.label != nullptr) return label_target(*example.label, 1, target);
  return move_target(example.policy, example.position->shape(), target);
}

// The order among the lesser moves says much about a position, and the plain policy hides it.
bool soft_policy_target(const Example& example, std::span<float> target) {
  constexpr float kTemperature = 2;
  if (example.label != nullptr) return label_target(*example.label, kTemperature, target);
  if (!policy_target(example, target)) return false;
  const float top = std::ranges::max(target);
  for (float& share : target)
    share = std::round(std::pow(share / top, 1 / kTemperature) * TargetShare::kWhole);
  return true;
}

bool value_target(const Example& example, std::span<float> target) {
  const Value value = example.our_value();
  std::ranges::copy(std::array{value.win, value.draw, value.loss()}, target.begin());
  return example.has_value;
}

bool score_target(const Example& example, std::span<float> target) {
  target[0] = example.our_value().score;
  return example.has_score;
}

bool ownership_target(const Example& example, std::span<float> target) {
  if (example.label != nullptr) {
    std::ranges::transform(example.label->ownership, target.begin(), [](int8_t owner) {
      return static_cast<float>(owner) / Label::kOwnershipSteps;
    });
    return true;
  }
  const auto us = static_cast<float>(sign(example.position->to_move()));
  std::ranges::transform(example.ownership, target.begin(),
                         [&](float owner) { return us * owner; });
  return !example.ownership.empty();
}

bool reply_target(const Example& example, std::span<float> target) {
  return move_target(example.reply, example.position->shape(), target);
}

// Stored networks and settings use these names, so a row is never renamed or removed.
constexpr std::array kHeads = {
    Head{.name = "policy",
         .target = policy_target,
         .loss = Loss::move_cross_entropy,
         .is_required = true},
    Head{.name = "value",
         .target = value_target,
         .loss = Loss::class_cross_entropy,
         .channels = 3,
         .weight = 2,
         .is_required = true},
    Head{.name = "score",
         .target = score_target,
         .loss = Loss::huber,
         .in_points = true,
         .weight = 2,
         .is_required = true},
    Head{.name = "ownership",
         .target = ownership_target,
         .loss = Loss::point_cross_entropy,
         .weight = 4,
         .is_required = true},
    Head{.name = "reply",
         .target = reply_target,
         .loss = Loss::move_cross_entropy,
         .weight = 0.15,
         .predicts = "the opponent's reply"},
    Head{.name = "soft_policy",
         .target = soft_policy_target,
         .loss = Loss::move_cross_entropy,
         .weight = 2,
         .predicts = "the policy at a temperature of 2"},
};
static_assert(kHeads.size() <= kMaxHeads);

}  // namespace

std::span<const Head> all_heads() { return kHeads; }

const Head& head_named(std::string_view name) {
  const auto* found = std::ranges::find(kHeads, name, &Head::name);
  if (found == kHeads.end()) throw Error("there is no head '{}'", name);
  return *found;
}

PerHead<double> default_head_weights() {
  PerHead<double> weights;
  for (const Head& head : kHeads) weights[head] = head.weight;
  return weights;
}

}  // namespace keima
