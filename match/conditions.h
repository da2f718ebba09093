#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/variants/coupons.h"
#include "engine/clock.h"
#include "records/sgf/game.h"
#include "selfplay/selfplay_options.h"

namespace keima {

// What must not change while the games of one folder are played, by name.
using Identity = std::map<std::string, std::string>;

struct MatchOptions {
  int handicap = 0;
  int opening_moves = 4;
  double clock = kNoLimit;
  double increment = 0;
  std::string overtime = {};
  std::string coupons = "none";
  double reply_seconds = 120;
  int jobs = 0;
  int batch_size = 32;
  double sprt_alpha = 0.05;
  double sprt_beta = 0.05;

  void declare(Options& options);
  bool has_clock() const { return clock != kNoLimit || !overtime.empty(); }
  // Throws a UsageError for both an increment and overtime.
  TimeControl time_control() const;
  CouponRules coupon_rules() const { return parse_coupon_rules(coupons); }
  void note_clock(SgfGame& record) const;
};

// All that decides how games go, but for the players.
struct Conditions {
  GameSpec game;
  MatchOptions match = {};
  std::vector<SgfGame> book = {};  // If it is empty, openings are sampled.
  uint64_t seed = 0;

  bool has_coupons() const {
    return match.coupon_rules().in_use() || (!book.empty() && book.front().coupons.in_use());
  }
  Identity identity() const;
};

}  // namespace keima
