#include "core/variants/coupons.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr int kTakenBeforeBids = 4;
constexpr int kMostCoupons = 1000;

// Rounded, so that a spacing such as 0.1 leaves no crumb of a coupon at the bottom.
double coupon_at(const CouponRules& rules, int depth) {
  return std::max(0.0, rounded(rules.top - depth * rules.spacing, 1e6));
}

class CouponGo final : public Variant {
 public:
  explicit CouponGo(const Coupons& coupons) : coupons_(coupons) {}

  const Coupons& coupons() const { return coupons_; }

  bool allows(const Position& position, Move move) const override {
    if (move == Move::prisoner() && position.prisoners_of(position.to_move()) == 0) return false;
    return coupons_.allows({position.to_move(), move});
  }

  // Bids and handing back a prisoner are never listed, since no search chooses them.
  std::optional<Move> pass_move(bool can_place_stone) const override {
    if (coupons_.owes_stone() && can_place_stone) return std::nullopt;
    return coupons_.any_left() ? Move::coupon() : Move::pass();
  }

  Step play(const Position& position, Move move) const override {
    Coupons next = coupons_;
    const Color to_move = next.play({position.to_move(), move});
    return {.to_move = to_move,
            .state = next == coupons_ ? nullptr : std::make_shared<CouponGo>(next),
            .returns_prisoner = move == Move::prisoner(),
            .ends_game = next.is_spent() && move == Move::coupon()};
  }

  double points(Color player) const override { return coupons_.held_by(player); }
  bool counts_board() const override { return !coupons_.is_ancient(); }
  bool plays_for_points() const override { return true; }
  bool stops_search() const override { return coupons_.is_bidding(); }

  bool equals(const Variant& other) const override {
    const auto* game = dynamic_cast<const CouponGo*>(&other);
    return game != nullptr && game->coupons_ == coupons_;
  }

 private:
  Coupons coupons_;
};

}  // namespace

const Coupons& coupons_of(const Position& position) {
  static const Coupons none;
  const auto* game = dynamic_cast<const CouponGo*>(position.variant());
  return game == nullptr ? none : game->coupons();
}

void set_coupons(Position& position, const CouponRules& rules) {
  if (rules.in_use()) {
    position.set_variant(std::make_shared<CouponGo>(Coupons(rules)));
  } else if (coupons_of(position).in_use()) {
    position.set_variant(nullptr);
  }
}

CouponRules parse_coupon_rules(std::string_view text) {
  std::string spaced = lower_case(text.substr(0, 100));
  std::ranges::replace_if(spaced, [](char c) { return c == ',' || c == ':'; }, ' ');
  const std::vector<std::string> words = split_words(spaced);
  if (words == std::vector<std::string>{"none"}) return {};
  const double top = words.size() == 2 ? parse_number<double>(words[0]).value_or(-1) : -1;
  if (top == 0 && parse_number<double>(words[1])) return {};
  if (top > 0 && top <= kMaxCoupon) {
    if (words[1] == "continuous") return {CouponRules::Kind::continuous, top};
    if (words[1] == "ancient") return {CouponRules::Kind::ancient, top};
    const double spacing = parse_number<double>(words[1]).value_or(0);
    if (spacing >= top / kMostCoupons && spacing <= kMaxCoupon)
      return {CouponRules::Kind::stack, top, spacing};
  }
  throw Error(
      "coupons are a top value up to {} and then a spacing that gives up to {} of them, "
      "'continuous' or 'ancient', not '{:.40}'",
      kMaxCoupon, kMostCoupons, one_line(to_utf8(text)));
}

std::string coupon_rules_text(const CouponRules& rules) {
  using Kind = CouponRules::Kind;
  if (!rules.in_use()) return "none";
  if (rules.kind == Kind::stack) return fmt::format("{},{}", rules.top, rules.spacing);
  return fmt::format("{},{}", rules.top, rules.kind == Kind::ancient ? "ancient" : "continuous");
}

std::vector<double> Coupons::stack() const {
  std::vector<double> values;
  if (rules_.kind != CouponRules::Kind::stack) return values;
  for (int depth = taken_; coupon_at(rules_, depth) > 0; ++depth)
    values.push_back(coupon_at(rules_, depth));
  return values;
}

Move Coupons::nearest_bid(double points) const {
  const double most = std::ceil(top_ * Move::kBidSteps - 1) / Move::kBidSteps;
  return Move::bid(std::clamp(points, terminal_value(), most));
}

bool Coupons::allows(Turn turn) const {
  const Move::Kind kind = turn.move.kind();
  if (is_bidding_ || kind == Move::Kind::bid)
    return is_bidding_ && kind == Move::Kind::bid && !has_bid(turn.player) &&
           turn.move.bid_value() >= terminal_value() && turn.move.bid_value() < top_;
  if (debtor_) return kind == Move::Kind::point && turn.player == debtor_;
  if (kind == Move::Kind::point) return true;
  if (kind == Move::Kind::pass) return !is_ancient() || is_spent_;
  return any_left() &&
         (kind == Move::Kind::coupon || (kind == Move::Kind::prisoner && is_ancient()));
}

void Coupons::take(Color player) {
  held_[static_cast<int>(player)] += top_;
  ++taken_;
  if (!is_continuous()) top_ = coupon_at(rules_, taken_);
  if (!is_continuous() || taken_ < kTakenBeforeBids) return;
  held_[static_cast<int>(opponent(player))] += top_ / 2;
  taken_ = 0;
  (top_ == terminal_value() ? is_spent_ : is_bidding_) = true;
}

// White wins a tie. A bid of the terminal value says that no stone is worth playing.
Color Coupons::end_auction() {
  const Color winner = bids_[0]->bid_value() > bids_[1]->bid_value() ? Color::black : Color::white;
  top_ = bids_[static_cast<int>(winner)]->bid_value();
  held_[static_cast<int>(opponent(winner))] += top_ / 2;
  bids_ = {};
  is_bidding_ = false;
  if (top_ > terminal_value()) debtor_ = winner;
  return winner;
}

Color Coupons::play(Turn turn) {
  debtor_.reset();
  if (turn.move == Move::coupon()) {
    take(turn.player);
  } else if (turn.move.kind() == Move::Kind::bid) {
    bids_[static_cast<int>(turn.player)] = turn.move;
    if (has_bid(opponent(turn.player))) return end_auction();
  } else if (is_continuous()) {
    taken_ = 0;
  }
  return opponent(turn.player);
}

}  // namespace keima
