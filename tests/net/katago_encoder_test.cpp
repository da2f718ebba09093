// tests/cli/test_katago.py compares the features' effect with KataGo's own.

#include "net/features/katago_encoder.h"

#include <gtest/gtest.h>

#include <map>

#include "tests/support/diagram.h"

namespace keima::katago {
namespace {

InputRows features(const Position& position) {
  const FeatureEncoder encoder(false);
  InputRows rows;
  resize_rows(encoder, position.shape(), 1, rows);
  encode_row(encoder, position, Symmetry(0, position.shape()), 0, rows);
  return rows;
}

TEST(KataGoEncoder, PositionsWithOneKeyHaveTheSameFeatures) {
  const std::vector<std::string> rule_sets = rule_set_names();
  std::map<uint64_t, InputRows> seen;
  int repeats = 0;
  Random random(1);
  for (int game = 0; game < 3000; ++game) {
    Position position({3, 2}, rules_named(rule_sets[game % rule_sets.size()]),
                      game % 3 == 0 ? 0 : 0.5F);
    while (position.move_count() < 14) {
      position.play(random_move(position, random));
      if (random.chance(0.05)) position.resume();
      if (random.chance(0.05)) position.set_to_move(opponent(position.to_move()));
      const InputRows rows = features(position);
      const auto [first, is_new] = seen.emplace(FeatureEncoder(false).key(position), rows);
      repeats += is_new ? 0 : 1;
      ASSERT_EQ(rows.planes, first->second.planes);
      ASSERT_EQ(rows.globals, first->second.globals);
    }
  }
  EXPECT_GT(repeats, 5000);
}

TEST(KataGoEncoder, HidesAPassThatWouldNotLeadToACountOfEveryStone) {
  const auto shows_pass = [](const char* rules, const char* moves, bool resumes) {
    Position position({5, 5}, rules_named(rules), 7);
    play_all(position, moves);
    if (resumes) position.resume();
    return features(position).globals[Global::kPassEnds] != 0;
  };
  EXPECT_TRUE(shows_pass("cgos", "C3 pass", false));
  EXPECT_FALSE(shows_pass("cgos", "C3 pass pass", true));
  EXPECT_FALSE(shows_pass("chinese", "C3 pass", false));
  EXPECT_FALSE(shows_pass("chinese", "C3 pass pass", true));
  EXPECT_TRUE(shows_pass("japanese", "C3 pass", true));
}

}  // namespace
}  // namespace keima::katago
