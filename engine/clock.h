#pragma once

#include <cstdint>

#include "base/options.h"
#include "core/position.h"

namespace keima {

// Times are in seconds.
struct TimeControl {
  enum class Kind : uint8_t { none, absolute, canadian, byo_yomi, fischer };

  Kind kind = Kind::none;
  double main = 0;
  double period = 0;           // Or Fischer's increment.
  int count = 0;               // Canadian: stones in a period. Byo-yomi: periods.
  int added_stones = 0;        // Progressive Canadian: more for each new period.
  double main_cap = kNoLimit;  // Fischer: increments raise the clock no higher.
  double move_cap = kNoLimit;
};

struct TimeBudget {
  double usual = kNoLimit;
  double most = kNoLimit;
};

// One player's clock. It is told the time, and never looks.
class Clock {
 public:
  Clock() : Clock(TimeControl()) {}
  explicit Clock(TimeControl control);

  const TimeControl& control() const { return control_; }
  bool is_running() const { return control_.kind != TimeControl::Kind::none; }
  // As GTP's time_left has them: main time and 0, or else the period and its stones or periods.
  double seconds_left() const { return is_in_overtime() ? period_ : main_; }
  int count_left() const { return is_in_overtime() ? count_ : 0; }
  void set_left(double seconds, int count);

  // A move that takes longer loses on time.
  double longest_move() const;
  // Ends a move. A clock that has run out goes on from the least time that it can have.
  void spend(double seconds);
  // `lag` is the time that a move loses on its way to and from the real clock.
  TimeBudget budget(const Position& position, double lag) const;

 private:
  bool is_in_overtime() const { return main_ <= 0 && count_ > 0; }

  TimeControl control_;
  double main_;
  double period_;
  int count_;
  int quota_;  // The stones of the present Canadian period.
};

}  // namespace keima
