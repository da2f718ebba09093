#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/position.h"

// Berlekamp's Coupon Go, in which a turn may take points instead of placing a stone.
namespace keima {

constexpr double kMaxCoupon = 80;

struct CouponRules {
  enum class Kind : uint8_t {
    none,
    stack,
    continuous,  // The top stays until a round of bids lowers it. It ends at 0.
    ancient,     // The same, but it ends at -1, and the board is never counted.
  };

  Kind kind = Kind::none;
  double top = 0;
  double spacing = 0;  // Of a stack.

  bool in_use() const { return kind != Kind::none; }
  bool operator==(const CouponRules&) const = default;
};

// From "4,0.5", "4,continuous", "4,ancient" or "none". A colon or a space serves for the comma.
// Throws an Error that says what is allowed.
CouponRules parse_coupon_rules(std::string_view text);
std::string coupon_rules_text(const CouponRules& rules);

// The coupons of one game, and any auction that is going on.
class Coupons {
 public:
  Coupons() = default;
  explicit Coupons(const CouponRules& rules) : rules_(rules), top_(rules.top) {}

  const CouponRules& rules() const { return rules_; }
  bool in_use() const { return rules_.in_use(); }
  bool is_ancient() const { return rules_.kind == CouponRules::Kind::ancient; }
  bool is_continuous() const { return in_use() && rules_.kind != CouponRules::Kind::stack; }
  bool any_left() const { return is_continuous() ? !is_spent_ : top_ > 0; }
  // The next one's value, or 0 if there is none.
  double top() const { return any_left() ? top_ : 0; }
  // What is left of a stack, from the top down.
  std::vector<double> stack() const;
  double terminal_value() const { return is_ancient() ? -1 : 0; }
  double held_by(Color player) const { return held_[static_cast<int>(player)]; }
  double lead() const { return held_[0] - held_[1]; }

  bool is_bidding() const { return is_bidding_; }
  bool has_bid(Color player) const { return bids_[static_cast<int>(player)].has_value(); }
  // The allowed one.
  Move nearest_bid(double points) const;
  // The side to move has won the auction.
  bool owes_stone() const { return debtor_.has_value(); }
  // Continuous coupons have ended the game.
  bool is_spent() const { return is_spent_; }

  // Says nothing of the board, or of whether the player has a prisoner.
  bool allows(Turn turn) const;
  // Gives the player who moves next.
  Color play(Turn turn);

  bool operator==(const Coupons&) const = default;

 private:
  void take(Color player);
  Color end_auction();

  CouponRules rules_;
  double top_ = 0;
  std::array<double, 2> held_ = {};
  std::array<std::optional<Move>, 2> bids_ = {};
  int taken_ = 0;  // From a stack, or else in a row.
  bool is_bidding_ = false;
  std::optional<Color> debtor_;
  bool is_spent_ = false;
};

// In a game with no coupons, these are Coupons that are not in use.
const Coupons& coupons_of(const Position& position);
// Starts them afresh, or takes them away. Coupon Go is counted by Japanese rules, which the caller
// sets.
void set_coupons(Position& position, const CouponRules& rules);

}  // namespace keima
