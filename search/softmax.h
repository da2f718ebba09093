#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace keima {

inline void normalise(std::span<float> weights) {
  const float total = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) weight /= total;
}

// Turns logits into probabilities, none of them zero, so that each has a logarithm.
inline void softmax(std::span<float> logits) {
  const float top = std::ranges::max(logits);
  for (float& logit : logits) logit = std::exp(std::max(logit - top, -40.0F));
  normalise(logits);
}

}  // namespace keima
