#include "variants/coupon_adapter.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "core/variants/coupons.h"

namespace keima {
namespace {

// A network's ownership never quite reaches 1, and the shortfall would shrink every value.
constexpr float kOwnershipStretch = 1.1F;
constexpr float kFirstKomi = 7;
constexpr float kTellingLead = 2;
// The coupon is never much less likely than the best stone, nor much more.
constexpr float kMostCouponLogit = 2;

struct Look {
  Position position;
  uint64_t salt;
  Evaluation evaluation = {};
};

// Black's. Ownership adds up over the board, as a network's own estimate of the lead does not.
float area_lead(const Look& look) {
  float sum = 0;
  for (const float owner : look.evaluation.ownership)
    sum += std::clamp(kOwnershipStretch * owner, -1.0F, 1.0F);
  return static_cast<float>(sign(look.position.to_move())) * sum;
}

// The same by the Japanese count, where the first to play has on average half a stone more.
float board_lead(const Position& position, const Look& look) {
  return area_lead(look) - position.effective_komi() -
         static_cast<float>(sign(look.position.to_move())) / 2;
}

// What the side to move gains from the coupons and from having the move.
float first_move_worth(const Position& position, float temperature) {
  const Coupons& coupons = coupons_of(position);
  if (position.is_over() || coupons.is_bidding()) return 0;
  const auto top = static_cast<float>(coupons.top());
  if (coupons.is_continuous()) return std::max(temperature, top) / 2;
  const float spacing = coupons.any_left() ? static_cast<float>(coupons.rules().spacing) : 0;
  return std::max(temperature, top + std::min(top, spacing) / 2) / 2;
}

void combine(const Request& request, const Look& ours, const Look& theirs) {
  const Position& position = *request.position;
  const Coupons& coupons = coupons_of(position);
  const auto side = static_cast<float>(sign(position.to_move()));
  const float first = side * board_lead(position, ours);
  const float second = side * board_lead(position, theirs);
  const float temperature = std::max(0.0F, first - second);
  float lead = side * static_cast<float>(coupons.lead());
  if (coupons.is_ancient() && coupons.is_spent()) {
    lead -= side * position.komi();
  } else {
    lead += (first + second) / 2 + first_move_worth(position, temperature);
  }

  Evaluation& result = *request.result;
  result = ours.evaluation;
  result.value = {1 / (1 + std::exp(-lead / kTellingLead)), 0, lead};
  if (!request.with_ownership) result.ownership.clear();

  float best_stone = -1e9F;
  position.board().for_each_point([&](Move move, Cell) {
    if (position.is_legal(move))
      best_stone = std::max(best_stone, result.policy[position.shape().index(move)]);
  });
  result.policy.back() = best_stone + std::clamp(static_cast<float>(coupons.top()) - temperature,
                                                 -kMostCouponLogit, kMostCouponLogit);
}

class CouponAdapter final : public Evaluator {
 public:
  explicit CouponAdapter(std::shared_ptr<Evaluator> inner) : inner_(std::move(inner)) {}

  uint64_t key(const Position& position) const override { return inner_->key(position); }
  Capabilities capabilities(Shape shape) const override { return inner_->capabilities(shape); }

  void submit(Batch& batch) override {
    const auto has_coupons = [](const Request& request) {
      return coupons_of(*request.position).in_use();
    };
    if (std::ranges::any_of(batch.requests, has_coupons)) {
      const auto ours = std::ranges::stable_partition(batch.requests, std::not_fn(has_coupons));
      evaluate_now(ours);
      batch.requests.erase(ours.begin(), ours.end());
    }
    inner_->submit(batch);
  }

  void wait(Batch& batch) override { inner_->wait(batch); }

 private:
  void evaluate_all(std::vector<Look>& looks) {
    Batch batch;
    for (Look& look : looks) inner_->add(batch, look.position, look.evaluation, true, look.salt);
    inner_->submit(batch);
    inner_->wait(batch);
  }

  // A network expects slack play in a game that is decided, so a first look finds an even komi.
  void evaluate_now(std::span<const Request> requests) {
    std::vector<Look> first;
    for (const Request& request : requests)
      first.push_back(look_at(request, request.position->to_move(), kFirstKomi));
    evaluate_all(first);
    std::vector<Look> even;
    for (size_t i = 0; i < requests.size(); ++i) {
      const Color mover = requests[i].position->to_move();
      const float komi = std::floor(area_lead(first[i]) - static_cast<float>(sign(mover))) + 0.5F;
      for (const Color player : {mover, opponent(mover)})
        even.push_back(look_at(requests[i], player, komi));
    }
    evaluate_all(even);
    for (size_t i = 0; i < requests.size(); ++i) combine(requests[i], even[2 * i], even[2 * i + 1]);
  }

  // It has no history, since a network takes a coupon for a pass, and a pass for the end.
  Look look_at(const Request& request, Color to_move, float komi) const {
    const Position& position = *request.position;
    return {Position(position.board(), {.ko = position.rules().ko}, komi, to_move),
            request.key ^ key(position)};
  }

  std::shared_ptr<Evaluator> inner_;
};

}  // namespace

std::unique_ptr<Evaluator> with_coupon_adapter(std::shared_ptr<Evaluator> inner) {
  return std::make_unique<CouponAdapter>(std::move(inner));
}

}  // namespace keima
