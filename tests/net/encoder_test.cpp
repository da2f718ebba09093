#include <gtest/gtest.h>

#include <map>
#include <set>

#include "net/features/keima_encoder.h"
#include "tests/net/slow_planes.h"
#include "tests/support/diagram.h"

namespace keima {
namespace {

using Plane = KeimaEncoder::Plane;
using Global = KeimaEncoder::Global;

struct Encoded {
  explicit Encoded(const Position& position, int symmetry = 0)
      : planes(position.shape().area()), globals(KeimaEncoder::kGlobals) {
    KeimaEncoder().encode(position, Symmetry(symmetry, position.shape()), planes, globals);
  }
  bool operator==(const Encoded&) const = default;

  std::vector<uint32_t> planes;
  std::vector<float> globals;
};

std::string marked(const Position& position, int plane) {
  const Encoded encoded(position);
  std::string vertices;
  for (int index = 0; index < position.shape().area(); ++index) {
    if ((encoded.planes[index] >> plane & 1) == 0) continue;
    vertices += vertex_text(position.shape().move(index), position.shape()) + " ";
  }
  return std::string(trim(vertices));
}

TEST(Encoder, PlanesDescribeAKoFight) {
  Position position(diagram(".XO.. "
                            "XO.O. "
                            "..O.."),
                    {}, 7);
  play_all(position, "B1 E1 C2");
  EXPECT_EQ(marked(position, Plane::our_stone), "C3 D2 C1 E1");
  EXPECT_EQ(marked(position, Plane::their_stone), "B3 A2 C2 B1");
  EXPECT_EQ(marked(position, Plane::one_liberty), "C3 C2 C1");
  EXPECT_EQ(marked(position, Plane::two_liberties), "B3 B1 E1");
  EXPECT_EQ(marked(position, Plane::three_liberties), "A2 D2");
  EXPECT_EQ(marked(position, Plane::ko_ban), "B2");
  EXPECT_EQ(marked(position, Plane::last_move), "C2");
  EXPECT_EQ(marked(position, Plane::second_last_move), "E1");
  EXPECT_EQ(marked(position, Plane::third_last_move), "B1");
  EXPECT_EQ(marked(position, Plane::our_suicide), "A3 A1");
  EXPECT_EQ(marked(position, Plane::their_suicide), "");
  EXPECT_EQ(marked(position, Plane::our_self_atari), "B2");
  EXPECT_EQ(marked(position, Plane::their_self_atari), "E2 D1");
}

TEST(Encoder, PlanesShowEyesAndTheGroupsThatHaveThem) {
  const Position position(diagram(".X.X...O. "
                                  "XXXX...OO "
                                  "......... "
                                  "......... "
                                  "XO....OOO "
                                  ".XO...OX."),
                          {}, 7);
  EXPECT_EQ(marked(position, Plane::our_eye_space), "A6 C6");
  EXPECT_EQ(marked(position, Plane::their_eye_space), "J6 H1 J1");
  EXPECT_EQ(marked(position, Plane::several_eyes), "B6 D6 A5 B5 C5 D5");
  EXPECT_EQ(marked(position, Plane::one_eye), "H6 H5 J5 G2 H2 J2 G1");
}

TEST(Encoder, PlanesShowALadder) {
  const char* rows =
      "....... "
      ".X..... "
      "XO..... "
      "X...... "
      "....... "
      "....... "
      ".......";
  const Position attacking(diagram(rows), {}, 7);
  EXPECT_EQ(marked(attacking, Plane::their_laddered), "B5");
  EXPECT_EQ(marked(attacking, Plane::ladders_theirs), "C5");
  EXPECT_EQ(marked(attacking, Plane::our_laddered), "");
  const Position defending(diagram(rows), {}, 7, Color::white);
  EXPECT_EQ(marked(defending, Plane::our_laddered), "B5");
  EXPECT_EQ(marked(defending, Plane::ladders_ours), "C5");
}

TEST(Encoder, LibertyPlanesAgreeWithPlayingTheMove) {
  for (int seed = 0; seed < 60; ++seed) {
    const Shape shape = seed % 2 == 0 ? Shape{7, 6} : Shape{13, 12};
    const Position position = random_position(shape, shape.area() * seed / 50, seed);
    const Board& board = position.board();
    const Color us = position.to_move();
    const std::vector<uint32_t> planes = Encoded(position).planes;
    board.for_each_point([&](Move move, Cell cell) {
      const auto has = [&](int plane) { return (planes[shape.index(move)] >> plane & 1) != 0; };
      const auto leaves_two = [&](Color player) {
        if (board.has_stone(cell) || board.is_suicide(cell, player)) return false;
        Board after = board;
        after.play(cell, player);
        return after.liberties(cell) == 2;
      };
      EXPECT_EQ(has(Plane::our_move_to_two_liberties), leaves_two(us));
      EXPECT_EQ(has(Plane::their_move_to_two_liberties), leaves_two(opponent(us)));
      const int liberties = board.has_stone(cell) ? board.liberties(cell) : 0;
      EXPECT_EQ(has(Plane::their_three_liberties), liberties == 3 && board.at(cell) != us);
      EXPECT_EQ(has(Plane::four_liberties), liberties == 4);
      EXPECT_EQ(has(Plane::five_or_six_liberties), liberties == 5 || liberties == 6);
      EXPECT_EQ(has(Plane::large_chain), liberties > 0 && board.chain_size(cell) >= 4);
    });
  }
}

// The shapes fill, or just exceed, each number of words that a set of cells may take.
TEST(Encoder, EveryPlaneAgreesWithTheSlowReference) {
  uint32_t planes_seen = 0;
  Random random(1);
  for (const Shape shape :
       {Shape{2, 3}, {5, 5}, {9, 9}, {8, 12}, {10, 10}, {14, 15}, {15, 15}, {19, 19}, {25, 25}}) {
    for (int game = 0; game < 2 + 1500 / shape.area(); ++game) {
      const Rules rules{static_cast<KoRule>(random.below(3)), random.chance(0.5)};
      for (Position position(shape, rules, 7); position.move_count() < 2 * shape.area();) {
        position.play(random_move(position, random));
        if (!random.chance(25.0 / shape.area())) continue;
        const std::vector<uint32_t> planes = Encoded(position).planes;
        ASSERT_EQ(planes, SlowPlanes(position).planes()) << board_text(position.board());
        for (const uint32_t word : planes) planes_seen |= word;
      }
    }
  }
  EXPECT_EQ(planes_seen, ~uint32_t{0});
}

TEST(Encoder, TheBasicFeaturesAreTheFirstPlanes) {
  const Position position = random_position({9, 9}, 60, 1);
  Encoded basic(position);
  KeimaEncoder(/*has_tactics=*/false)
      .encode(position, Symmetry(0, position.shape()), basic.planes, basic.globals);
  Encoded cut(position);
  ASSERT_NE(cut, basic);
  for (uint32_t& word : cut.planes) word %= 1 << KeimaEncoder::kBasicPlanes;
  EXPECT_EQ(cut, basic);
}

TEST(Encoder, GlobalsAreFromTheSideToMove) {
  Position position({9, 9}, rules_named("chinese"), 7.5F);
  EXPECT_EQ(Encoded(position).globals[Global::komi], -0.75F);
  EXPECT_EQ(Encoded(position).globals[Global::komi_parity], -0.5F);
  play_all(position, "pass");
  EXPECT_EQ(Encoded(position).globals,
            std::vector<float>({0.75F, 8 * 7.5F / 81, 0.5F, 1, 1, 0, 1, 0, 0, 0}));
  EXPECT_EQ(Encoded(Position({9, 9}, {}, 7)).globals[Global::komi_parity], 0);
}

TEST(Encoder, ASymmetryIsTheSameAsPlayingTheMirroredGame) {
  const Shape shape{6, 6};
  const Position game = random_position(shape, 70, 5);
  for (int number = 0; number < 8; ++number) {
    Position mirrored(shape, game.rules(), game.komi());
    for (int age = game.move_count() - 1; age >= 0; --age) {
      const Move move = game.recent_move(age).value_or(Move::pass());
      const int image = Symmetry(number, shape).index(move.x(), move.y());
      mirrored.play(move.is_pass() ? move : shape.move(image));
    }
    EXPECT_EQ(Encoded(game, number), Encoded(mirrored));
  }
}

TEST(Encoder, EqualKeysMeanEqualFeatures) {
  std::map<uint64_t, Encoded> seen;
  int repeats = 0;
  Random random(1);
  for (int game = 0; game < 3000; ++game) {
    const Rules rules{static_cast<KoRule>(random.below(3)), random.chance(0.5)};
    const Shape shape = random.chance(0.5) ? Shape{2, 3} : Shape{2, 2};
    for (Position position(shape, rules, random.chance(0.5) ? 0 : 1.5F);
         position.move_count() < 20;) {
      const auto [stored, is_new] = seen.emplace(KeimaEncoder().key(position), position);
      ASSERT_EQ(stored->second, Encoded(position));
      repeats += is_new ? 0 : 1;
      position.play(random_move(position, random));
    }
  }
  EXPECT_GT(repeats, 10'000);
}

TEST(Encoder, TheThirdVersionTellsEveryRuleThatChangesACount) {
  const Encoder& encoder = encoder_named("keima-3");
  std::set<uint64_t> keys;
  const auto rule_globals = [&](const char* rules, int passes = 0) {
    Position position({5, 5}, rules_named(rules), 7);
    for (int pass = 0; pass < passes; ++pass) position.play(Move::pass());
    EXPECT_TRUE(keys.insert(encoder.key(position)).second) << rules;
    InputRows rows;
    resize_rows(encoder, position.shape(), 1, rows);
    encode_row(encoder, position, Symmetry(0, position.shape()), 0, rows);
    return std::vector(rows.globals.begin() + KeimaEncoder::kGlobals, rows.globals.end());
  };
  EXPECT_EQ(rule_globals("cgos"), (std::vector<float>{0, 0, 0, 0, 0}));
  EXPECT_EQ(rule_globals("aga"), (std::vector<float>{1, 0, 0, 0, 0}));
  EXPECT_EQ(rule_globals("japanese"), (std::vector<float>{1, 1, 1, 0, 0}));
  EXPECT_EQ(rule_globals("stone-scoring"), (std::vector<float>{1, 0, 1, 1, 0}));
  EXPECT_EQ(rule_globals("aga-button"), (std::vector<float>{1, 0, 0, 0, 1}));
  EXPECT_EQ(rule_globals("aga-button", 1), (std::vector<float>{1, 0, 0, 0, 0}));
}

TEST(Encoder, TheKeyCoversWhetherDeadStonesAreRemoved) {
  const auto after_a_pass = [](bool removes_dead_stones) {
    Position position(diagram("O..XO. XXXXOO .X.XO."), {.removes_dead_stones = removes_dead_stones},
                      4.5F);
    position.play(Move::pass());
    return position;
  };
  EXPECT_NE(Encoded(after_a_pass(true)), Encoded(after_a_pass(false)));
  EXPECT_NE(KeimaEncoder().key(after_a_pass(true)), KeimaEncoder().key(after_a_pass(false)));
}

}  // namespace
}  // namespace keima
