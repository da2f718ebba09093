#include "engine/clock.h"

#include <gtest/gtest.h>

#include "engine/resignation.h"
#include "tests/support/diagram.h"

namespace keima {
namespace {

using Kind = TimeControl::Kind;

std::pair<double, int> left(const Clock& clock) {
  return {clock.seconds_left(), clock.count_left()};
}

TEST(Clock, ByoYomiLosesAPeriodOnlyWhenOneRunsOut) {
  Clock clock({Kind::byo_yomi, 10, 5, 3});
  EXPECT_EQ(clock.longest_move(), 25);
  clock.spend(8);
  EXPECT_EQ(left(clock), std::pair(2.0, 0));
  clock.spend(6.5);
  EXPECT_EQ(left(clock), std::pair(5.0, 3));
  clock.spend(11);
  EXPECT_EQ(left(clock), std::pair(5.0, 1));
  EXPECT_EQ(clock.longest_move(), 5);
}

TEST(Clock, ProgressiveCanadianAsksForMoreStonesEachPeriod) {
  Clock clock({Kind::canadian, 1, 10, 2, 3});
  clock.spend(4);
  EXPECT_EQ(left(clock), std::pair(7.0, 1));
  clock.spend(6);
  EXPECT_EQ(left(clock), std::pair(10.0, 5));
  for (int move = 0; move < 5; ++move) clock.spend(1);
  EXPECT_EQ(left(clock), std::pair(10.0, 8));
}

TEST(Clock, FischerGainsUpToItsCap) {
  Clock clock({.kind = Kind::fischer, .main = 10, .period = 4, .main_cap = 12, .move_cap = 11});
  clock.spend(3);
  EXPECT_EQ(left(clock), std::pair(11.0, 0));
  clock.spend(0);
  EXPECT_EQ(left(clock), std::pair(12.0, 0));
  EXPECT_EQ(clock.longest_move(), 11);
}

TEST(Clock, BelievesTheServer) {
  const Position empty(Shape{9, 9}, {}, 7);
  Clock canadian({Kind::canadian, 600, 300, 10});
  canadian.set_left(40, 20);
  EXPECT_LE(canadian.budget(empty, 0).most, 2);
  Clock periods({Kind::byo_yomi, 600, 30, 5});
  periods.set_left(30, 2);
  EXPECT_EQ(periods.longest_move(), 60);
  EXPECT_EQ(periods.budget(empty, 1).most, 29);
  Clock unset;
  unset.set_left(0, 0);
  EXPECT_FALSE(unset.is_running());
  unset.set_left(60, 0);
  EXPECT_EQ(unset.longest_move(), 60);
  EXPECT_EQ(Clock(unset.control()).longest_move(), 60);
}

// Every move takes all that it may, and loses the whole lag allowance on the way.
TEST(Clock, ABudgetNeverLosesOnTimeAndLeavesLittleUnused) {
  constexpr double kLag = 0.3;
  for (const TimeControl& control : {TimeControl{Kind::absolute, 900},
                                     {Kind::byo_yomi, 60, 5, 1},
                                     {Kind::canadian, 30, 60, 10, 5},
                                     {Kind::canadian, 0, 2, 1},
                                     {Kind::fischer, 10, 2},
                                     {Kind::fischer, 300, 20, 0, 0, 300, 8}}) {
    for (const bool is_greedy : {false, true}) {
      Clock clock(control);
      Random random(1);
      Position position(Shape{19, 19}, {}, 7);
      double used = 0;
      while (position.move_count() < 360) {
        const TimeBudget budget = clock.budget(position, kLag);
        const double seconds =
            (is_greedy && position.move_count() % 10 == 0 ? budget.most : budget.usual) + kLag;
        ASSERT_LE(seconds, clock.longest_move() + 1e-9)
            << control.main << " at " << position.move_count();
        clock.spend(seconds);
        used += seconds;
        for (int ply = 0; ply < 2; ++ply) position.play(random_move(position, random));
      }
      EXPECT_GT(used, 0.8 * control.main);
    }
  }
}

TEST(Resignation, NeedsALastingAndClearLossLateEnough) {
  const Value lost{0.001F, 0, -30};
  const auto moves_until_resigning = [](const Position& position, const Value& value,
                                        double threshold) {
    Resignation mind;
    int moves = 1;
    while (moves < 10 && !mind.should_resign(position, value, threshold)) ++moves;
    return moves;
  };
  const Position late = random_position({9, 9}, 41, 1);
  EXPECT_EQ(moves_until_resigning(late, lost, 0.02), 3);
  EXPECT_EQ(moves_until_resigning(late, lost, 0), 10);
  EXPECT_EQ(moves_until_resigning(late, {0.001F, 0, -1.5F}, 0.02), 10);
  EXPECT_EQ(moves_until_resigning(random_position({9, 9}, 11, 1), lost, 0.02), 10);

  Position handicap(diagram("......... ......... ..X...X.. ......... ......... ......... ..X...X.. "
                            "......... ........."),
                    {}, 0.5F, Color::white);
  Random random(1);
  while (handicap.move_count() < 40) handicap.play(random_move(handicap, random));
  EXPECT_EQ(moves_until_resigning(handicap, lost, 0.02), 10);
  while (handicap.move_count() < 70) handicap.play(random_move(handicap, random));
  EXPECT_EQ(moves_until_resigning(handicap, lost, 0.02), 3);
}

}  // namespace
}  // namespace keima
