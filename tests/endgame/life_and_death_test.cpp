#include "endgame/life_and_death.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "base/error.h"
#include "endgame/local_board.h"
#include "endgame/proof_tables.h"
#include "tests/support/diagram.h"

namespace keima {
namespace {

// The diagram is the top left corner of a 13x13 board, and its first White stone is the target.
Solution solve_corner(std::string_view text, Color to_move, bool has_time = true) {
  const Board corner = diagram(text);
  Board board({13, 13});
  std::optional<Move> target;
  corner.for_each_point([&](Move move, Cell cell) {
    if (corner.has_stone(cell)) board.play(board.cell(move), corner.at(cell));
    if (!target && corner.at(cell) == Color::white) target = move;
  });
  return solve_life_and_death(Position(board, {}, 0, to_move), target.value(), {},
                              [&] { return !has_time; });
}

struct Textbook {
  const char* name;
  const char* diagram;
  std::optional<Move> vital_point;  // None if it is dead as it stands.
};

// Four stones, with the edge left open on both sides of them.
constexpr const char* kLGroup =
    ".....X. "
    "..OXXX. "
    "..OX... "
    ".OOX... "
    ".XXX... "
    "XX.....";

TEST(LifeAndDeath, TextbookShapesAreSolvedWithEitherSideToMove) {
  const std::vector<Textbook> shapes = {
      {"straight three", "XXXXXXX. XOOOOOX. XO...OX. XOOOOOX. XXXXXXX.", Move::at(3, 2)},
      {"square four", "XXXXXX. XOOOOX. XO..OX. XO..OX. XOOOOX. XXXXXX.", {}},
      {"bulky five", "XXXXXXX. XOOOOOX. XO...OX. XO..OOX. XOOOOOX. XXXXXXX.", Move::at(3, 2)},
      {"rabbity six", "XXXXXXX. XOOOOOX. XO..OOX. XO...OX. XOO.OOX. XOOOOOX. XXXXXXX.",
       Move::at(3, 3)},
      {"the L group", kLGroup, {}},
  };
  for (const auto& [name, text, vital_point] : shapes) {
    SCOPED_TRACE(name);
    const Solution attacked = solve_corner(text, Color::black);
    const Solution defended = solve_corner(text, Color::white);
    EXPECT_EQ(attacked.status, GroupStatus::dies);
    EXPECT_EQ(defended.status, vital_point ? GroupStatus::lives : GroupStatus::dies);
    EXPECT_EQ(defended.move, vital_point);
    if (vital_point) {
      EXPECT_EQ(attacked.move, vital_point);
    }
  }
}

TEST(LifeAndDeath, AKoAndASekiAreToldFromLifeAndDeath) {
  const char* bent_four = "...OX. .OOOX. OOXXX. XXX...";
  EXPECT_EQ(solve_corner(bent_four, Color::black).status, GroupStatus::ko);
  EXPECT_EQ(solve_corner(bent_four, Color::white).status, GroupStatus::lives);
  const char* seki = ".XXX.OX. OOOOOOX. XXXXXXX.";
  EXPECT_EQ(solve_corner(seki, Color::black).status, GroupStatus::seki);
  EXPECT_EQ(solve_corner(seki, Color::white).status, GroupStatus::seki);
}

TEST(LifeAndDeath, StatesThatDifferHaveDifferentHashes) {
  std::set<uint64_t> hashes;
  for (int black = 0; black < 128; ++black) {
    for (int white = 0; white < 128; ++white)
      hashes.insert(LocalState{{}, {LocalBits::only(black), LocalBits::only(white)}, {}}.hash());
  }
  EXPECT_EQ(hashes.size(), 128 * 128);
}

TEST(LifeAndDeath, GuessesNothingWithNoTimeOrNoWall) {
  EXPECT_EQ(solve_corner(kLGroup, Color::white, false).status, GroupStatus::unknown);
  EXPECT_THROW(solve_corner("... .O. ..X", Color::white), Error);
}

// A large network takes a good part of a second each time.
TEST(LifeAndDeath, TheNetworkIsNotAskedOnceTimeIsUp) {
  const Position position(diagram("....OX. OOOOOX. XXXXXX. ......."), {}, 0);
  int calls = 0;
  const ProblemAdvice advice{.policy = [&](const Position& at) {
    ++calls;
    return std::vector<float>(at.shape().area() + 1);
  }};
  const auto is_late = [&] { return calls >= 2; };
  EXPECT_EQ(solve_life_and_death(position, Move::at(0, 1), advice, is_late).status,
            GroupStatus::unknown);
  EXPECT_EQ(calls, 2);
}

TEST(LifeAndDeath, TheSearchsIndexAgreesWithAMap) {
  Random random(1);
  NodeIndex index;
  std::map<uint64_t, int> reference;
  for (int number = 0; number < 50'000; ++number) {
    const uint64_t small = random.below(30'000);
    const uint64_t key = small < 6 ? small : mix(small);
    const auto [found, is_new] = reference.try_emplace(key, number);
    ASSERT_EQ(index.try_emplace(key, number), std::pair(found->second, is_new));
  }
}

}  // namespace
}  // namespace keima
