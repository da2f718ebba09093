#include "core/position.h"

#include <set>

#include "core/scoring.h"
#include "core/symmetry.h"
#include "records/sgf/writer.h"
#include "tests/support/diagram.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

// A position is legal if its stones can be put down with none being captured.
int64_t count_legal(const Board& board, int first = 0) {
  int64_t count = 1;
  Board next = board;
  for (int index = first; index < board.shape().area(); ++index) {
    const Cell cell = board.cell(board.shape().move(index));
    for (const Color player : {Color::black, Color::white}) {
      const auto is_captured = [&](Cell at) {
        return board.at(at) == opponent(player) && board.liberties(at) == 1;
      };
      if (board.is_suicide(cell, player) ||
          std::ranges::any_of(board.neighbours(cell), is_captured)) {
        continue;
      }
      next = board;
      next.play(cell, player);
      count += count_legal(next, index + 1);
    }
  }
  return count;
}

// The counts are from Tromp and Farnebäck, "Combinatorics of Go".
TEST(LegalPositions, AreAsManyAsPublished) {
  EXPECT_EQ(count_legal(Board({2, 2})), 57);
  EXPECT_EQ(count_legal(Board({3, 2})), 489);
  EXPECT_EQ(count_legal(Board({3, 3})), 12'675);
}

TEST(SlowLegalPositions, AreAsManyAsPublishedOn4x4) {
  EXPECT_EQ(count_legal(Board({4, 4})), 24'318'165);
}

TEST(Ko, MayBeRetakenOnlyAfterMovesElsewhere) {
  for (const std::string& name : rule_set_names()) {
    Position position(diagram(".XO.. "
                              "XO.O. "
                              ".XO.."),
                      rules_named(name), 0);
    play_all(position, "C2");
    EXPECT_EQ(position.legality(vertex(position, "B2")), Legality::ko);
    play_all(position, "E1 A1");
    EXPECT_TRUE(position.is_legal(vertex(position, "B2")));
  }
}

TEST(Ko, TakingBackOneStoneAfterLosingSeveralIsNoKo) {
  for (const std::string& name : rule_set_names()) {
    Position position(diagram("XOO.O "
                              ".XXO. "
                              "....."),
                      rules_named(name), 0);
    play_all(position, "D3");
    EXPECT_EQ(position.board().at(vertex(position, "C3")), Color::empty);
    ASSERT_TRUE(position.is_legal(vertex(position, "C3")));
    play_all(position, "C3");
    EXPECT_EQ(position.board().at(vertex(position, "D3")), Color::empty);
  }
}

TEST(Ko, ARecaptureOfSeveralStonesIsNoKo) {
  for (const std::string& name : rule_set_names()) {
    Position position(diagram("O.XO. "
                              "XXO.. "
                              "OO..."),
                      rules_named(name), 0);
    play_all(position, "B3");
    EXPECT_EQ(position.board().at(vertex(position, "A3")), Color::empty);
    ASSERT_TRUE(position.is_legal(vertex(position, "A3")));
    play_all(position, "A3");
    EXPECT_EQ(position.board().hash(), diagram("O..O. ..O.. OO...").hash());
  }
}

TEST(Capture, OneStoneTakesFourChains) {
  Position position(diagram("..X.. "
                            ".XOX. "
                            "XO.OX "
                            ".XOX. "
                            "..X.."),
                    {}, 0);
  play_all(position, "C3");
  EXPECT_EQ(position.board().liberties(position.board().cell(2, 2)), 4);
  EXPECT_EQ(score(position), 25);
}

TEST(Suicide, OfSeveralStonesDependsOnTheRules) {
  const Board board = diagram("X.O. OOOO .O..");
  Position allowed(board, rules_named("tromp-taylor"), 0);
  EXPECT_EQ(Position(board, rules_named("cgos"), 0).legality(Move::at(1, 0)), Legality::suicide);
  EXPECT_EQ(allowed.legality(vertex(allowed, "A1")), Legality::suicide);
  ASSERT_TRUE(allowed.is_legal(Move::at(1, 0)));
  allowed.play(Move::at(1, 0));
  EXPECT_EQ(allowed.board().hash(), diagram("..O. OOOO .O..").hash());
}

TEST(Passes, EndTheGameOnlyIfBothSidesPass) {
  Position position({5, 5}, {}, 0);
  play_all(position, "pass");
  position.set_to_move(Color::black);
  play_all(position, "pass");
  EXPECT_FALSE(position.is_over());
  play_all(position, "pass");
  EXPECT_TRUE(position.is_over());
}

TEST(Button, TheFirstPassTakesHalfAPointAndDoesNotCount) {
  Position position(diagram(".XO. .XO."), rules_named("aga-button"), 0);
  EXPECT_EQ(score(position), 0.5);
  play_all(position, "A1 pass");
  EXPECT_TRUE(position.took_button(0));
  EXPECT_FALSE(position.pass_ends_game());
  EXPECT_EQ(position.area_komi(), 0.5);
  play_all(position, "pass");
  EXPECT_FALSE(position.is_over());
  play_all(position, "pass");
  EXPECT_TRUE(position.is_over());
  EXPECT_EQ(score(position), -0.5);
}

TEST(Button, LetsAPositionFromBeforeItComeAgain) {
  for (const bool has_button : {false, true}) {
    Position position(diagram(".XO.. XO.O. .XO.."), {.has_button = has_button}, 0);
    play_all(position, "C2 pass pass");
    ASSERT_EQ(position.is_legal(vertex(position, "B2")), has_button);
    if (!has_button) continue;
    play_all(position, "B2 pass");
    position.set_to_move(Color::black);
    EXPECT_EQ(position.legality(vertex(position, "C2")), Legality::superko);
  }
}

TEST(Scoring, DeadStonesCountForTheCaptor) {
  const Position position(diagram("..XO. "
                                  "O.XO. "
                                  "..XO."),
                          {}, 0.5F);
  EXPECT_EQ(result_text(score(position)), "W+4.5");
  EXPECT_EQ(result_text(score(position, std::vector{vertex(position, "A2")})), "B+2.5");
}

TEST(Eyes, AreFalseWhenTheOpponentHoldsTheCorners) {
  const Board board = diagram(
      ".X.X...... "
      "XXXO.OXO.. "
      ".....X.X.X "
      "......XXX. "
      "..........");
  EXPECT_TRUE(board.is_true_eye(board.cell(0, 0), Color::black));
  EXPECT_FALSE(board.is_true_eye(board.cell(0, 0), Color::white));
  EXPECT_FALSE(board.is_true_eye(board.cell(2, 0), Color::black));
  EXPECT_FALSE(board.is_true_eye(board.cell(6, 2), Color::black));
  const Board one_corner = diagram(".X.. X.X. .XO. ....");
  EXPECT_TRUE(one_corner.is_true_eye(one_corner.cell(1, 1), Color::black));
}

TEST(Symmetry, GivesDistinctImagesThatKeepNeighboursTogether) {
  for (const Shape shape : {Shape{4, 4}, Shape{5, 3}}) {
    std::set<std::vector<int>> images;
    for (int number = 0; number < symmetry_count(shape); ++number) {
      std::vector<int> image;
      for_each_image(shape, Symmetry(number, shape), [&](int, int to) { image.push_back(to); });
      EXPECT_EQ(std::set(image.begin(), image.end()).size(), shape.area());
      EXPECT_EQ(std::ranges::max(image), shape.area() - 1);
      const Move a = shape.move(image[0]);
      const Move b = shape.move(image[1]);
      EXPECT_EQ(std::abs(a.x() - b.x()) + std::abs(a.y() - b.y()), 1);
      images.insert(image);
    }
    EXPECT_EQ(images.size(), shape.width == shape.height ? 8 : 4);
  }
}

TEST(Notation, SkipsTheLetterIAndCountsRowsFromTheBottom) {
  const Shape shape{25, 19};
  EXPECT_EQ(parse_vertex("j19", shape), Move::at(8, 0));
  EXPECT_EQ(vertex_text(Move::at(24, 18), shape), "Z1");
  for (const char* text : {"I1", "A0", "A20", "A", "1A", "A1x", "A+1", ""}) {
    EXPECT_EQ(parse_vertex(text, shape), std::nullopt) << text;
  }
  EXPECT_TRUE(fails_with("26x9 is outside", [] { return Board({26, 9}); }));
}

TEST(SgfWriter, EscapesText) {
  SgfGame game;
  game.shape = {5, 3};
  game.black_name = R"(a]b\)";
  game.setup = {{Color::white, Move::at(4, 2)}};
  game.moves = {{{Color::black, Move::pass()}, ""}};
  EXPECT_TRUE(sgf_text(game).ends_with("SZ[5:3]KM[0]PB[a\\]b\\\\]AW[ec]\n;B[])\n"));
}

TEST(Position, RemembersEveryEarlierBoard) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Position position({5, 4}, rules_named("tromp-taylor"), 7);
    std::vector<uint64_t> hashes;
    while (position.move_count() < 100) {
      hashes.push_back(position.board().hash());
      if (random.chance(0.1)) position.set_to_move(opponent(position.to_move()));
      position.play(random_move(position, random));
    }
    Board board = position.board();
    for (int age = 0; age < position.move_count(); ++age) {
      board = position.board_before(board, age);
      ASSERT_EQ(board.hash(), hashes[position.move_count() - 1 - age]) << seed << " " << age;
    }
  }
}

TEST(Board, EveryCellOfEverySizeHasItsMoveAndItsCross) {
  for (int width = kMinSize; width <= kMaxSize; ++width) {
    const Board board({width, kMaxSize});
    board.for_each_point([&](Move move, Cell cell) {
      EXPECT_EQ(board.move(cell), move);
      CellSet cells;
      cells.add(cell);
      EXPECT_EQ(CellSet::only(cell), cells);
      for (const Cell next : board.neighbours(cell)) cells.add(next);
      EXPECT_EQ(CellSet::cross(cell, board.stride()), cells);
    });
  }
}

TEST(CellSet, QuickCountsAgreeWithTheFullOne) {
  Random random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    CellSet set;
    // Few columns, so that cells often have the same bit in different words.
    for (int added = 0; added < trial % 6; ++added)
      set.add(static_cast<Cell>(64 * random.below(kMostCellWords) + 31 * random.below(3)));
    ASSERT_EQ(set.has_several(), set.count() > 1);
    ASSERT_EQ(set.count_up_to_three(), std::min(set.count(), 3));
  }
}

}  // namespace
}  // namespace keima
