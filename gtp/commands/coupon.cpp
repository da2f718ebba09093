// The commands of Coupon Go.

#include "base/error.h"
#include "base/text.h"
#include "core/variants/coupons.h"
#include "gtp/commands/commands.h"

namespace keima {
namespace {

std::string coupons(Session& session, Arguments arguments) {
  if (!arguments.empty()) {
    session.game.set_coupons(parse_coupon_rules(joined(arguments)));
    return "";
  }
  const Position& position = session.game.position();
  const Coupons& held = coupons_of(position);
  if (!held.in_use()) return "none";
  const char* phase = position.is_over() ? "over" : held.is_bidding() ? "bidding" : "playing";
  return fmt::format("top {} black {} white {} turn {} phase {}", rounded(held.top(), 1e6),
                     rounded(held.held_by(Color::black), 1e6),
                     rounded(held.held_by(Color::white), 1e6),
                     position.to_move() == Color::black ? "black" : "white", phase);
}

std::string temperature(Session& session, Arguments /*arguments*/) {
  return fmt::to_string(rounded(session.engine.temperature(session.game.position()), 1000));
}

constexpr GtpCommand kCouponCommands[] = {
    {"keima-coupons", 0, 2, coupons},
    {"keima-temperature", 0, 0, temperature},
};

}  // namespace

std::span<const GtpCommand> coupon_commands() { return kCouponCommands; }

}  // namespace keima
