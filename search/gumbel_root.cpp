// Danihelka et al., "Policy improvement by planning with Gumbel" (2022).

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "search/root_policy.h"
#include "search/softmax.h"

namespace keima {
namespace {

constexpr float kVisitOffset = 50;  // The paper's c_visit.

class GumbelRoot final : public RootPolicy {
 public:
  GumbelRoot(const Root& root, int visits, const RootOptions& options, Random& random)
      : root_(root),
        value_scale_(static_cast<float>(options.value_scale)),
        choice_noise_(static_cast<float>(options.choice_noise)),
        budget_(visits - 1) {
    logits_.reserve(root.size());
    noisy_logits_.reserve(root.size());
    for (const RootMove& move : root.moves) {
      logits_.push_back(std::log(move.prior));
      noisy_logits_.push_back(logits_.back() + static_cast<float>(random.gumbel()));
    }
    candidates_.resize(root.size());
    std::iota(candidates_.begin(), candidates_.end(), 0);
    keep_best(std::min({options.candidates, root.size(), std::max(budget_, 1)}), noisy_logits_);
    rounds_left_ = std::bit_width(candidates_.size() - 1);
    // A forced move still gets a visit, for its value.
    if (rounds_left_ == 0)
      quota_ = std::min(budget_, 1);
    else
      start_round();
  }

  int select() override {
    while (true) {
      const auto tries = [&](int move) {
        return root_.child(move).visits + root_.child(move).in_flight;
      };
      const int neediest = std::ranges::min(candidates_, {}, tries);
      if (tries(neediest) < quota_) return neediest;
      if (root_.tree[Tree::kRoot].in_flight > 0 || rounds_left_ == 0) return kNothingNow;
      keep_best((candidates_.size() + 1) / 2, improved(noisy_logits_));
      start_round();
    }
  }

  int choose_move(Random& /*random*/) const override {
    std::vector<float> scores = improved(logits_);
    for (const int move : candidates_)
      scores[move] += choice_noise_ * (noisy_logits_[move] - logits_[move]);
    return std::ranges::max(candidates_, {}, [&](int move) { return scores[move]; });
  }

  std::vector<float> target() const override {
    std::vector<float> policy = improved(logits_);
    softmax(policy);
    return policy;
  }

 private:
  // Sequential halving gives each round an equal share of what is left.
  void start_round() {
    const int count = static_cast<int>(candidates_.size());
    const int each = budget_ < count ? 0 : std::max(1, budget_ / (rounds_left_ * count));
    quota_ += each;
    budget_ -= each * count;
    --rounds_left_;
  }

  void keep_best(size_t count, const std::vector<float>& scores) {
    std::ranges::partial_sort(candidates_, candidates_.begin() + static_cast<int>(count),
                              std::greater(), [&](int move) { return scores[move]; });
    candidates_.resize(count);
  }

  // logits + σ(completed Q). An unvisited move takes the root's own utility, mixed with the visited
  // moves'.
  std::vector<float> improved(std::vector<float> logits) const {
    std::vector<std::pair<int, float>> visited;  // With their logits.
    visited.reserve(root_.size());
    int most_visits = 0;
    float visits = 0;
    float prior = 0;
    float weighted = 0;
    for (int move = 0; move < root_.size(); ++move) {
      const int count = root_.child(move).visits;
      if (count == 0) continue;
      visited.emplace_back(move, logits[move]);
      most_visits = std::max(most_visits, count);
      visits += static_cast<float>(count);
      prior += root_.moves[move].prior;
      weighted += root_.moves[move].prior * root_.utility(move);
    }
    const float own =
        static_cast<float>(sign(root_.player)) * root_.tree[Tree::kRoot].first_utility;
    const float mixed = visits == 0 ? own : (own + visits * weighted / prior) / (1 + visits);
    const float scale = (kVisitOffset + static_cast<float>(most_visits)) * value_scale_;
    for (float& logit : logits) logit += scale * mixed;
    for (const auto& [move, logit] : visited) logits[move] = logit + scale * root_.utility(move);
    return logits;
  }

  const Root& root_;
  float value_scale_;
  float choice_noise_;
  int budget_;
  int rounds_left_ = 0;
  int quota_ = 0;  // The visits that each candidate must have by the end of this round.
  std::vector<float> logits_;
  std::vector<float> noisy_logits_;  // The noise is drawn once, and kept through the halving.
  std::vector<int> candidates_;
};

}  // namespace

std::unique_ptr<RootPolicy> make_gumbel_root(const Root& root, int visits,
                                             const RootOptions& options, Random& random) {
  return std::make_unique<GumbelRoot>(root, visits, options, random);
}

}  // namespace keima
