#include "core/ladders.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/diagram.h"

namespace keima {
namespace {

// The moves that start a ladder against the chain at that point, "caught" if it needs none, or "".
std::string fate(const Board& board, const char* stone, const char* ko = nullptr) {
  const auto cell = [&](const char* text) {
    return board.cell(parse_vertex(text, board.shape()).value_or(Move()));
  };
  const std::vector<Ladder> ladders = find_ladders(board, ko != nullptr ? cell(ko) : kNoCell);
  const auto found = std::ranges::find(ladders, board.chain(cell(stone)), &Ladder::chain);
  if (found == ladders.end()) return "";
  std::string moves;
  for (const Cell move : found->ataris) {
    if (move != kNoCell) moves += vertex_text(board.move(move), board.shape());
  }
  return moves.empty() ? "caught" : moves;
}

TEST(Ladders, RunToTheEdgeUnlessAStoneIsInTheWay) {
  EXPECT_EQ(fate(diagram("....... ..X.... .XO.... .X..... ....... ....... ......."), "C5"), "D5");
  EXPECT_EQ(fate(diagram("....... ..X.... .XOX... .X..... ....... ....... ......."), "C5"),
            "caught");
  EXPECT_EQ(fate(diagram("....... ..X.... .XOX... .X..... ....... .....O. ......."), "C5"), "");
}

TEST(Ladders, FailIfTheChainCanTakeAnAttacker) {
  EXPECT_EQ(fate(diagram("..O.... .OX.... .XOX... .X..... ....... ....... ......."), "C5"), "");
}

TEST(Ladders, CannotStartOnAKo) {
  EXPECT_EQ(fate(diagram("....... ..X.... .XO.... .X..... ....... ....... ......."), "C5", "D5"),
            "");
}

}  // namespace
}  // namespace keima
