#include "tests/core/slow_rules.h"

#include <gtest/gtest.h>

#include <map>

#include "core/scoring.h"
#include "tests/support/diagram.h"

namespace keima {
namespace {

void expect_same_point(const Position& position, const SlowRules& slow, Move move) {
  const Board& board = position.board();
  const Cell cell = board.cell(move);
  const int index = board.shape().index(move);
  ASSERT_EQ("XO."[static_cast<int>(board.at(cell))], slow.board()[index]);
  ASSERT_EQ(position.is_legal(move), slow.is_legal(index));
  if (board.has_stone(cell)) {
    ASSERT_EQ(board.liberties(cell), slow.reaches(slow.board(), index, '.'));
    return;
  }
  for (const Color player : {Color::black, Color::white}) {
    const std::string next = slow.after(index, player == Color::black ? 'X' : 'O');
    const int liberties = next[index] == '.' ? 0 : slow.reaches(next, index, '.');
    ASSERT_EQ(board.liberties_after(cell, player), std::min(liberties, 2));
    Board played = board;
    played.play(cell, player);
    ASSERT_EQ(board.hash_after(cell, player), played.hash());
  }
}

// Counts how often each verdict came up.
void compare_game(Shape shape, Rules rules, int moves, Random& random,
                  std::map<Legality, int>& seen) {
  Position position(shape, rules, 0);
  SlowRules slow(shape, rules);
  while (position.move_count() < moves) {
    std::vector<Move> legal;
    for (int index = 0; index < shape.area(); ++index) {
      const Move move = shape.move(index);
      ASSERT_NO_FATAL_FAILURE(expect_same_point(position, slow, move))
          << vertex_text(move, shape) << " on\n"
          << board_text(position.board());
      ++seen[position.legality(move)];
      if (position.is_legal(move)) legal.push_back(move);
    }
    legal.push_back(Move::pass());
    std::vector<Move> listed;
    position.legal_moves(listed);
    ASSERT_EQ(listed, legal);
    ASSERT_EQ(score(position), slow.area_lead());
    const Move move = random_move(position, random);
    position.play(move);
    slow.play(move);
  }
}

class AgainstSlowRules : public testing::TestWithParam<std::tuple<KoRule, bool>> {};

TEST_P(AgainstSlowRules, RandomGamesAgreeAtEveryPoint) {
  const auto [ko, suicide] = GetParam();
  Random random(7);
  std::map<Legality, int> seen;
  for (const auto& [shape, games] : {std::pair(Shape{2, 2}, 40),
                                     {{3, 2}, 40},
                                     {{3, 3}, 20},
                                     {{2, 7}, 6},
                                     {{5, 4}, 4},
                                     {{7, 7}, 1}}) {
    for (int game = 0; game < games; ++game) {
      const int moves = 30 + 2 * shape.area();
      ASSERT_NO_FATAL_FAILURE(compare_game(shape, {ko, suicide}, moves, random, seen));
    }
  }
  EXPECT_GT(seen[Legality::ko], 10);
  EXPECT_GT(seen[Legality::suicide], 20);
  EXPECT_EQ(seen[Legality::superko] > 20, ko != KoRule::simple);
}

INSTANTIATE_TEST_SUITE_P(Rules, AgainstSlowRules,
                         testing::Combine(testing::Values(KoRule::simple, KoRule::positional,
                                                          KoRule::situational),
                                          testing::Bool()));

}  // namespace
}  // namespace keima
