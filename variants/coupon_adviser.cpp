#include "variants/coupon_adviser.h"

#include <cmath>

#include "core/variants/coupons.h"
#include "engine/ending/dead_stones.h"
#include "variants/ancient_ending.h"
#include "variants/exact_endgames.h"

namespace keima {
namespace {

// A player meets many positions that are not yet solvable, and must give each up quickly.
constexpr int kNodesInPlay = 4000;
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

// While coupons have a value, the end has not come.
bool CouponAdviser::ends_as_go(const Position& position) const {
  const Coupons& coupons = coupons_of(position);
  return coupons.in_use() ? coupons.top() == 0 : Adviser::ends_as_go(position);
}

bool CouponAdviser::can_search(const Position& position) const {
  return !coupons_of(position).is_bidding() && !coupons_of(position).is_spent();
}

// The search does not see which points of territory can still be filled for nothing.
bool CouponAdviser::can_compare_moves(const Position& position) const {
  return coupons_of(position).top() >= 0;
}

std::optional<CouponAdviser::Verdict> CouponAdviser::solve(const Position& position) {
  if (!exact_endgames_) return std::nullopt;
  EndgameAnalyser& analyser =
      analyser_ ? *analyser_ : analyser_.emplace(kNodesInPlay, HardKos::assume_no_threats);
  const std::optional<Endgame> endgame =
      analyser.solve(position, advice_from(evaluator_, position));
  if (!endgame) return std::nullopt;
  return Verdict{endgame->regions.empty() ? -1 : to_double(endgame->temperature()),
                 best_endgame_move(position, *endgame, analyser.table()).move,
                 endgame->safety == Safety::proven};
}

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
  const std::optional<Verdict> verdict = solve(position);
  return verdict ? std::max(0.0, verdict->temperature) : searched_temperature(position, effort);
}

std::optional<Move> CouponAdviser::move(const Position& position, const Effort& effort) {
  const Coupons& coupons = coupons_of(position);
  if (!coupons.in_use()) return std::nullopt;
  if (coupons.is_spent()) return Move::pass();
  const std::optional<Verdict> verdict = solve(position);
  if (coupons.is_bidding()) {
    if (verdict) return verdict->move;
    // An estimate must fall clearly each time, or the bidding would never end.
    const double estimate =
        std::min(std::round(4 * searched_temperature(position, effort)) / 4, coupons.top() - 0.25);
    return coupons.nearest_bid(estimate > 0 || coupons.top() > 0.25 ? std::max(estimate, 0.0) : -1);
  }
  if (coupons.top() < 0) {
    const std::vector<Move> dead = quick_dead_stones(position, evaluator_, effort.should_stop).dead;
    if (verdict ? verdict->temperature < 0 : !is_intruded_on(position, dead))
      return costless_move(position, dead).value_or(Move::coupon());
  }
  // As the last liberties go, stones that only seemed safe may need another move.
  if (!verdict || (!verdict->is_proven && verdict->temperature <= 0 && coupons.top() <= 0))
    return std::nullopt;
  return position.is_legal(verdict->move) ? std::optional(verdict->move) : std::nullopt;
}

}  // namespace keima
