// The root of Silver et al., "Mastering the game of Go without human knowledge" (2017), with
// the forced playouts of Wu, "Accelerating self-play learning in Go" (2019).

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "search/early_stop.h"
#include "search/puct.h"
#include "search/root_policy.h"
#include "search/softmax.h"

namespace keima {
namespace {

class PuctRoot final : public RootPolicy {
 public:
  PuctRoot(const Root& root, int visits, const RootOptions& options, const SearchOptions& search,
           Random& random)
      : root_(root),
        visits_(visits),
        stops_early_(options.stops_early),
        temperature_(options.temperature),
        forcing_(static_cast<float>(options.forced_playouts)),
        search_(search) {
    priors_.reserve(root.size());
    for (const RootMove& move : root.moves) priors_.push_back(move.prior);
    if (options.prior_temperature != 1) {
      for (float& prior : priors_)
        prior = std::pow(prior, static_cast<float>(1 / options.prior_temperature));
      normalise(priors_);
    }
    if (options.noise_weight > 0) add_noise(options, random);
    list_opened();
  }

  int select() override {
    int tries = 1;
    float tried_prior = 0;
    for (const int move : opened_) {
      tries += tries_of(move);
      if (tries_of(move) > 0) tried_prior += root_.moves[move].prior;
    }
    if (tries >= visits_ || (stops_early_ && is_decided(root_, visits_ - tries)))
      return kNothingNow;
    for (const int move : opened_) {
      const auto count = static_cast<float>(tries_of(move));
      if (forcing_ > 0 && count > 0 && count < forced_visits(move, static_cast<float>(tries - 1)))
        return move;
    }

    const Puct puct(root_.tree[Tree::kRoot], root_.player, tried_prior, search_);
    const auto priority = [&](int move) { return puct.priority(root_.child(move), priors_[move]); };
    // Most moves of a large board never get a child, and the likeliest of them stands for all.
    const auto [best, level] = best_of(opened_, priority);
    if (level > puct.priority({}, likeliest_unopened_)) return best;
    const int move = best_of(moves(), priority).first;
    list_opened(move);
    return move;
  }

  int choose_move(Random& random) const override {
    if (temperature_ == 0 && root_.visit_worth != kNoLimit && root_.child(root_.best()).visits > 0)
      return root_.best();
    std::vector<float> weights = target();
    if (temperature_ == 0) {
      return std::ranges::max(moves(), {}, [&](int move) {
        return std::pair(weights[move], root_.child(move).visits > 0 ? root_.utility(move) : 0);
      });
    }
    const float top = std::ranges::max(weights);
    for (float& weight : weights) {
      weight = static_cast<float>(std::pow(weight / top, 1 / temperature_));
    }
    return random.pick(weights);
  }

  // The shares of the visits, or the prior if there are none.
  std::vector<float> target() const override {
    std::vector<float> visits;
    visits.reserve(root_.size());
    for (const int move : moves()) visits.push_back(static_cast<float>(root_.child(move).visits));
    if (std::ranges::max(visits) == 0) return priors_;
    if (forcing_ > 0) prune_forced(visits);
    normalise(visits);
    return visits;
  }

 private:
  std::ranges::iota_view<int, int> moves() const { return std::views::iota(0, root_.size()); }

  int tries_of(int move) const { return root_.child(move).visits + root_.child(move).in_flight; }

  // The first of the moves with the highest priority, and that priority.
  static std::pair<int, float> best_of(const auto& moves, const auto& priority) {
    std::pair best(0, -std::numeric_limits<float>::infinity());
    for (const int move : moves) {
      if (const float level = priority(move); level > best.second) best = {move, level};
    }
    return best;
  }

  // `chosen` is about to get its child.
  void list_opened(int chosen = kNothingNow) {
    opened_.clear();
    likeliest_unopened_ = 0;
    for (const int move : moves()) {
      if (move == chosen || root_.edge(move).child != kNoNode) {
        opened_.push_back(move);
      } else {
        likeliest_unopened_ = std::max(likeliest_unopened_, priors_[move]);
      }
    }
  }

  // A move that noise has brought up gets enough visits to show whether it is good.
  float forced_visits(int move, float all_visits) const {
    return std::sqrt(forcing_ * priors_[move] * all_visits);
  }

  // Takes back the forced visits that PUCT would not have made, so the target does not learn them.
  void prune_forced(std::vector<float>& visits) const {
    const float all_visits = std::reduce(visits.begin(), visits.end());
    const int best = std::ranges::max(moves(), {}, [&](int move) { return visits[move]; });
    const Puct puct(root_.tree[Tree::kRoot], root_.player, 0, search_);
    const float level = puct.priority(root_.child(best), priors_[best]);
    for (const int move : moves()) {
      if (move == best || visits[move] == 0) continue;
      const float earned = std::ceil(puct.visits_until(root_.child(move), priors_[move], level));
      const float kept =
          std::max(earned, visits[move] - std::ceil(forced_visits(move, all_visits)));
      if (kept < visits[move]) visits[move] = kept > 1 ? kept : 0;
    }
  }

  // The total concentration is fixed, so that one setting suits every board size.
  void add_noise(const RootOptions& options, Random& random) {
    std::vector<float> noise(priors_.size());
    for (float& share : noise) {
      share =
          std::max(static_cast<float>(random.gamma(options.noise_total / root_.size())), 1e-30F);
    }
    normalise(noise);
    for (const int move : moves()) {
      priors_[move] =
          std::lerp(priors_[move], noise[move], static_cast<float>(options.noise_weight));
    }
  }

  const Root& root_;
  int visits_;
  bool stops_early_;
  double temperature_;
  float forcing_;
  SearchOptions search_;
  std::vector<float> priors_;
  std::vector<int> opened_;       // The moves that have a child.
  float likeliest_unopened_ = 0;  // The highest prior of the others.
};

}  // namespace

std::unique_ptr<RootPolicy> make_puct_root(const Root& root, int visits, const RootOptions& options,
                                           const SearchOptions& search, Random& random) {
  return std::make_unique<PuctRoot>(root, visits, options, search, random);
}

}  // namespace keima
