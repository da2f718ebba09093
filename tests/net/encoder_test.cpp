#include <gtest/gtest.h>

#include <map>

#include "net/keima_encoder.h"
#include "tests/support/diagram.h"

namespace keima {
namespace {

using Plane = KeimaEncoder::Plane;
using Global = KeimaEncoder::Global;

struct Encoded {
  explicit Encoded(const Position& position, int symmetry = 0)
      : planes(position.shape().area()), globals(kKeimaGlobals) {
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
