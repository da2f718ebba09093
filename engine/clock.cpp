#include "engine/clock.h"

#include <algorithm>
#include <cmath>

namespace keima {
namespace {

using Kind = TimeControl::Kind;

// Searches often stop early, so a move may plan on more than an even share.
constexpr double kOptimism = 1.25;

double likely_moves_left(const Position& position) {
  const Board& board = position.board();
  const int area = board.shape().area();
  const int empty = area - board.stone_count(Color::black) - board.stone_count(Color::white);
  return std::max(0.5 * empty, 12 + 0.05 * area);
}

// A clock that is faster than the lag allows still gets a little thought.
double after_lag(double seconds, double lag) { return std::max(seconds - lag, seconds / 5); }

}  // namespace

Clock::Clock(TimeControl control)
    : control_(control),
      main_(control.main),
      period_(control.period),
      count_(control.count),
      quota_(control.count) {}

void Clock::set_left(double seconds, int count) {
  seconds = std::max(seconds, 0.0);
  // Some bridges send the time left and no settings, and others send zeros when there is no clock.
  if (!is_running() && seconds == 0) return;
  if (!is_running())
    control_ = {count > 0 ? Kind::canadian : Kind::absolute, count > 0 ? 0 : seconds,
                count > 0 ? seconds : 0, count};
  const bool overtime = count > 0 && control_.count > 0;
  main_ = overtime ? 0 : seconds;
  period_ = overtime ? seconds : control_.period;
  count_ = overtime ? count : control_.count;
  quota_ = std::max(quota_, count_);
}

double Clock::longest_move() const {
  double longest = is_running() ? main_ : kNoLimit;
  if (control_.kind == Kind::canadian) longest += period_;
  if (control_.kind == Kind::byo_yomi) longest += period_ + (count_ - 1) * control_.period;
  return std::min(longest, control_.move_cap);
}

void Clock::spend(double seconds) {
  const double overtime = seconds - main_;
  main_ = std::max(main_ - seconds, 0.0);
  if (control_.kind == Kind::fischer) main_ = std::min(main_ + control_.period, control_.main_cap);
  if (overtime < 0) return;
  if (control_.kind == Kind::byo_yomi) {
    if (overtime > period_) {
      const double lost = std::ceil((overtime - period_) / control_.period);
      count_ = static_cast<int>(std::max(count_ - lost, 1.0));
    }
    period_ = control_.period;
  } else if (control_.kind == Kind::canadian) {
    period_ = std::max(period_ - overtime, 0.0);
    if (--count_ > 0) return;
    period_ = control_.period;
    count_ = quota_ += control_.added_stones;
  }
}

TimeBudget Clock::budget(const Position& position, double lag) const {
  if (!is_running()) return {};
  const double share = kOptimism * main_ / likely_moves_left(position);
  TimeBudget budget;
  if (control_.kind == Kind::absolute || control_.kind == Kind::fischer) {
    // Time above the cap would be lost.
    const double earned =
        std::max(share + control_.period, main_ + control_.period - control_.main_cap);
    budget.most = std::min(2 * after_lag(earned, lag), after_lag(main_, lag) / 2);
    budget.usual = after_lag(earned, lag);
  } else {
    // Overtime is renewed, and main time is only a bonus.
    const double renewed = control_.kind == Kind::canadian ? period_ / count_ : period_;
    budget.most = std::min(2 * share, main_) + after_lag(renewed, lag);
    budget.usual = share + 0.8 * after_lag(renewed, lag);
  }
  budget.most = std::min(budget.most, after_lag(control_.move_cap, lag));
  budget.usual = std::min(budget.usual, 0.8 * budget.most);
  return budget;
}

}  // namespace keima
