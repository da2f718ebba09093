#include "match/openings.h"

#include <set>

#include "tests/support/scratch.h"

namespace keima {
namespace {

TEST(Openings, NoneRepeatsWhileOthersAreLeft) {
  // One stone on the third line or above of 9x9 has six places, up to symmetry.
  const Conditions conditions{{}, {.opening_moves = 1}};
  Openings openings(conditions, 1);
  for (int pass = 0; pass < 3; ++pass) {
    std::set<uint64_t> keys;
    for (int i = 0; i < 6; ++i) keys.insert(symmetric_key(openings.next()));
    EXPECT_EQ(keys.size(), 6);
  }
}

TEST(Openings, AreLegalOnEverySizeAndWhiteAnswersAHandicap) {
  for (int size = kMinSize; size <= kMaxSize; ++size) {
    const Conditions conditions{{{size, size}},
                                {.handicap = size >= 7 ? 4 : 0, .opening_moves = 30}};
    const SgfGame opening = Openings(conditions, size).next();
    EXPECT_FALSE(replay(opening, {}).pass_ends_game());
    EXPECT_EQ(opening.moves.at(0).turn.player, size >= 7 ? Color::white : Color::black);
  }
}

TEST(Book, TakesLinesWholeAndFinishedGamesCut) {
  const ScratchFolder folder;
  write_file(folder / "a.SGF", "(;SZ[9];B[ee];W[cc];B[gg])(;SZ[9];B[ee];W[gg];B[cc])");
  write_file(folder / "b.sgf", "(;SZ[9]RE[B+R];B[dd];W[ff];B[fd];W[df])");
  const Conditions conditions{{}, {.opening_moves = 2}};
  const std::vector<SgfGame> book = read_book(folder.path(), conditions, false);
  ASSERT_EQ(book.size(), 2);
  EXPECT_EQ(book[0].moves.size(), 3);
  EXPECT_EQ(book[1].moves.size(), 2);
  EXPECT_EQ(book[1].result, "");
  EXPECT_EQ(read_book(folder.path(), conditions, true)[0].moves.size(), 2);
}

TEST(Book, AFileThatDoesNotSuitIsNamed) {
  const ScratchFolder folder;
  for (const auto& [text, cause] :
       {std::pair("(;B[dd])", "a.sgf is no opening: its board is 19x19"),
        {"(;SZ[9];B[dd];W[dd])", "move 2 is illegal"},
        {"(;SZ[9];B[];W[])", "the game is over"},
        {"(;SZ[9]AB[aa]AW[ab][ba])", "no liberty"}}) {
    write_file(folder / "a.sgf", text);
    EXPECT_TRUE(fails_with(cause, [&] { read_book(folder.path(), {}, false); }));
  }
}

}  // namespace
}  // namespace keima
