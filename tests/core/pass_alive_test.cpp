#include "core/pass_alive.h"

#include <gtest/gtest.h>

#include <set>

#include "tests/support/diagram.h"

namespace keima {
namespace {

std::string picture(const Board& board, bool suicide = false) {
  const Owners owners = pass_alive_area(board, suicide);
  std::string text;
  board.for_each_point([&](Move move, Cell cell) {
    if (move.x() == 0 && move.y() > 0) text += ' ';
    text += "XO."[static_cast<int>(owners[cell])];
  });
  return text;
}

TEST(PassAlive, NeedsTwoRealEyes) {
  EXPECT_EQ(picture(diagram(".X.X. XXXX. ..... .....")), "XXXX. XXXX. ..... .....");
  EXPECT_EQ(picture(diagram("...X. XXXX. ..... .....")), "..... ..... ..... .....");
  EXPECT_EQ(picture(diagram(".X.X. XXXO. ..... .....")), "..... ..... ..... .....");
  EXPECT_EQ(picture(Board({3, 3})), "... ... ...");
}

TEST(PassAlive, TerritoryTakesInDeadStones) {
  EXPECT_EQ(picture(diagram("O.X.X. XXXXX. ...... ......")), "XXXXX. XXXXX. ...... ......");
}

TEST(PassAlive, IsTheSameWhereverTheWordsOfABoardDivideIt) {
  int owned = 0;
  for (const Shape shape : {Shape{2, 25}, {8, 11}, {12, 14}, {17, 19}, {24, 25}}) {
    for (int seed = 0; seed < 10; ++seed) {
      const Board board = random_position(shape, shape.area() * (6 + seed) / 10, seed).board();
      Board turned({shape.height, shape.width});
      const auto image = [&](Move move) { return turned.cell(move.y(), move.x()); };
      board.for_each_point([&](Move move, Cell cell) {
        if (board.has_stone(cell)) turned.play(image(move), board.at(cell));
      });
      const Owners owners = pass_alive_area(board, seed % 2 == 1);
      const Owners turned_owners = pass_alive_area(turned, seed % 2 == 1);
      board.for_each_point([&](Move move, Cell cell) {
        ASSERT_EQ(owners[cell], turned_owners[image(move)]) << board_text(board);
        owned += static_cast<int>(owners[cell] != Color::empty);
      });
    }
  }
  EXPECT_GT(owned, 500);
}

// Every board that the attacker can reach while the defender passes.
void explore(const Board& board, Color attacker, bool suicide, std::set<uint64_t>& seen,
             Owners& survivors) {
  if (!seen.insert(board.hash()).second) return;
  board.for_each_point([&](Move, Cell cell) {
    if (board.at(cell) != opponent(attacker)) survivors[cell] = Color::empty;
    if (board.at(cell) != Color::empty || (!suicide && board.is_suicide(cell, attacker))) return;
    Board next = board;
    next.play(cell, attacker);
    explore(next, attacker, suicide, seen, survivors);
  });
}

TEST(SlowPassAlive, StonesAreExactlyThoseThatNoSequenceCaptures) {
  int alive = 0;
  for (int seed = 0; seed < 600; ++seed) {
    const bool suicide = seed % 2 == 1;
    const Board board = random_position({4, 3}, 10 + seed % 23, seed).board();
    const Owners owners = pass_alive_area(board, suicide);
    for (const Color defender : {Color::black, Color::white}) {
      Owners survivors(board, defender);
      std::set<uint64_t> seen;
      explore(board, opponent(defender), suicide, seen, survivors);
      board.for_each_point([&](Move, Cell cell) {
        if (board.at(cell) != defender) return;
        ASSERT_EQ(owners[cell] == defender, survivors[cell] == defender) << board_text(board);
        alive += static_cast<int>(owners[cell] == defender);
      });
    }
  }
  EXPECT_GT(alive, 300);
}

}  // namespace
}  // namespace keima
