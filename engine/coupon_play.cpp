#include "engine/coupon_play.h"

#include <cmath>

#include "core/variants/coupons.h"
#include "engine/ending/dead_stones.h"
#include "engine/last_moves.h"

namespace keima {
namespace {

constexpr int kRounds = 6;
constexpr double kFirstGuess = 2;
constexpr double kLeastCoupon = 0.1;

// The same stones and ko, in a game with continuous coupons of that value.
Position with_coupons_at(Position position, double value) {
  position.set_rules(rules_named("japanese"), 0);
  set_coupons(position, {CouponRules::Kind::continuous, value});
  position.resume();
  return position;
}

}  // namespace

// At the temperature, a stone and a coupon are as good as each other for whoever starts. Below it,
// starting with a stone is worth up to twice the difference more than a coupon, to the two players
// together. So a round adds half of what it finds, and the later ones less, which averages them.
double CouponAdviser::searched_temperature(const Position& position, const Effort& effort) {
  Search search(position, options_);
  const auto lead_after_stone = [&](Color first, double coupon, int round) {
    Position start = with_coupons_at(position, coupon);
    start.set_to_move(first);
    SearchPlan plan;
    plan.visits = std::max(2, effort.visits / (2 * kRounds));
    plan.salt = round;
    start.legal_moves(plan.moves);
    plan.moves.pop_back();
    search.reset(start);
    search.start(std::move(plan));
    run_search(search, evaluator_, effort.parallelism, effort.should_stop);
    return search.result().value.score;
  };
  double estimate = kFirstGuess;
  for (int round = 0; round < kRounds; ++round) {
    const double coupon = std::clamp(estimate, kLeastCoupon, kMaxCoupon);
    const double excess = lead_after_stone(Color::black, coupon, round) +
                          lead_after_stone(Color::white, coupon, round) - coupon;
    estimate = coupon + excess / 2 / std::max(1, round - 1);
  }
  return std::max(0.0, estimate);
}

double CouponAdviser::temperature(const Position& position, const Effort& effort) {
  const auto verdict = oracle_ ? oracle_->analyse(position, evaluator_) : std::nullopt;
  return verdict ? std::max(0.0, verdict->temperature) : searched_temperature(position, effort);
}

std::optional<Move> CouponAdviser::move(const Position& position, const Effort& effort) {
  const Coupons& coupons = coupons_of(position);
  if (!coupons.in_use()) return std::nullopt;
  if (coupons.is_spent()) return Move::pass();
  const auto verdict = oracle_ ? oracle_->analyse(position, evaluator_) : std::nullopt;
  if (coupons.is_bidding()) {
    if (verdict) return verdict->move;
    // An estimate must fall clearly each time, or the bidding would never end.
    const double estimate =
        std::min(std::round(4 * searched_temperature(position, effort)) / 4, coupons.top() - 0.25);
    return coupons.nearest_bid(estimate > 0 || coupons.top() > 0.25 ? std::max(estimate, 0.0) : -1);
  }
  if (coupons.top() < 0) {
    const std::vector<Move> dead = first_impression(position, evaluator_, effort.should_stop).dead;
    if (verdict ? verdict->temperature < 0 : !is_intruded_on(position, dead))
      return costless_move(position, dead).value_or(Move::coupon());
  }
  // As the last liberties go, stones that only seemed safe may need another move.
  if (!verdict || (!verdict->is_proven && verdict->temperature <= 0 && coupons.top() <= 0))
    return std::nullopt;
  return position.is_legal(verdict->move) ? std::optional(verdict->move) : std::nullopt;
}

}  // namespace keima
