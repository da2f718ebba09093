#include "train/learner/learning_rule.h"

#include <algorithm>
#include <cmath>

namespace keima {
namespace {

// Far above an ordinary step's, so that only a freak batch is clipped.
constexpr double kMaxGradientNorm = 20;
constexpr double kStatisticsRate = 0.1;
// Until it reaches its full length, the moving average spans this share of the steps so far.
constexpr double kAverageWarmUpShare = 0.25;
constexpr double kTypicalAdamUpdate = 0.2;  // Its root mean square.

}  // namespace

double Muon::scale(int64_t rows, int64_t columns) {
  return kTypicalAdamUpdate * std::sqrt(std::max(rows, columns));
}

std::vector<TrainedHead> trained_heads(const Model& model, const LearnerSettings& settings) {
  std::vector<TrainedHead> heads;
  for (const Head& head : all_heads()) {
    if (!head.is_required && !model.has_output(head.name)) continue;
    TrainedHead trained = {&head, settings.head_weights[head],
                           model.output_index(head.name, head.is_spatial(), head.channels)};
    if (head.layout() == HeadLayout::moves)
      trained.pass_output = model.output_index(head.shape().pass_output(), false, 1);
    trained.huber_delta = head.in_points ? settings.score_delta : kHuberDelta;
    heads.push_back(trained);
  }
  return heads;
}

void require_valid(const LearnerSettings& settings, int threads) {
  if (threads < 1) throw UsageError("a learner needs at least one thread");
  if (settings.average_steps < 1) throw UsageError("the weights' average needs at least one step");
  if (!(settings.momentum >= 0 && settings.momentum < 1))
    throw UsageError("momentum must be at least 0 and below 1, not {}", settings.momentum);
}

void require_learning_rate(double rate) {
  if (!std::isfinite(rate) || rate < 0) throw Error("cannot train at a learning rate of {}", rate);
}

// The first steps take a plain mean, which forgets the initial statistics at once.
double statistics_rate(double steps) { return std::max(kStatisticsRate, 1 / (steps + 1)); }

double averaging_rate(int average_steps, double steps) {
  return 1 / std::min<double>(average_steps, 1 + kAverageWarmUpShare * steps);
}

double BatchPart::statistics_rate(double rate) const {
  return std::min(1.0, rate * share / (1 - rate * share_after));
}

std::vector<BatchPart> split_batch(int rows, int count) {
  const auto share_of = [&](int some) { return static_cast<double>(some) / rows; };
  std::vector<BatchPart> parts;
  for (int first = 0, left = std::min(count, most_parts(rows)); left > 0; --left) {
    const int own = (rows - first) / left;
    parts.push_back({first, own, share_of(own), share_of(rows - first - own)});
    first += own;
  }
  return parts;
}

double clipping(const Losses& losses, double gradient_norm, double sum_of_statistics) {
  if (!std::isfinite(losses.total + gradient_norm + sum_of_statistics)) {
    throw NotFiniteError("a training step is not finite (loss {:.4g}, gradient norm {:.4g})",
                         losses.total, gradient_norm);
  }
  return gradient_norm > kMaxGradientNorm ? kMaxGradientNorm / gradient_norm : 1;
}

}  // namespace keima
