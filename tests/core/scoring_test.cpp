#include "core/scoring.h"

#include <set>

#include "core/handicap.h"
#include "core/rules_text.h"
#include "core/seki.h"
#include "tests/support/diagram.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

float count(std::string_view rows, const char* rules, std::string_view dead_stones = "") {
  const Position position(diagram(rows), rules_named(rules), 0);
  std::vector<Move> dead;
  for (const std::string& word : split_words(dead_stones)) dead.push_back(vertex(position, word));
  return score(position, dead);
}

int stones_in_seki(std::string_view rows) {
  const Board board = diagram(rows);
  const Groups groups = survey_groups(board, area_owners(board));
  int stones = 0;
  board.for_each_point(
      [&](Move, Cell cell) { stones += board.has_stone(cell) && groups.in_seki[cell]; });
  return stones;
}

// Black has 6 stones and 6 points, with a dead stone at A3. White has 5 stones and 4 points.
constexpr std::string_view kPlain =
    "O.XXO.. "
    "..XXOOO "
    "..XXO..";

TEST(Scoring, WorkedExampleUnderEveryRuleSet) {
  for (const char* rules :
       {"cgos", "chinese", "chinese-ogs", "aga", "new-zealand", "ing", "tromp-taylor"})
    EXPECT_EQ(count(kPlain, rules, "A3"), (6 + 6) - (5 + 4)) << rules;
  for (const char* rules : {"japanese", "korean"})
    EXPECT_EQ(count(kPlain, rules, "A3"), (6 + 1) - 4) << rules;
  EXPECT_EQ(count(kPlain, "stone-scoring", "A3"), (6 + 6 - 2) - (5 + 4 - 2));
  EXPECT_EQ(count(kPlain, "cgos"), 6 - (5 + 4 + 1));
}

TEST(Scoring, TheGroupTaxFallsOnEachGroup) {
  constexpr std::string_view kCut = ".XO.OX. XXOOOXX .XO.OX.";
  EXPECT_EQ(count(kCut, "chinese"), 12 - 9);
  EXPECT_EQ(count(kCut, "stone-scoring"), (12 - 2 * 2) - (9 - 2));
}

// Along the top, Black's group has a two-point eye, White's a one-point eye, and they share E5.
constexpr std::string_view kSeki =
    "..XX.O.O "
    "XXXXOOOO "
    "OOOOXXXX "
    ".O.OX.X. "
    "OOOOXXXX";

TEST(Scoring, EyesInSekiCountOnlyAsArea) {
  EXPECT_EQ(stones_in_seki(kSeki), 12);
  EXPECT_EQ(count(kSeki, "chinese"), (16 + 4) - (16 + 3));
  EXPECT_EQ(count(kSeki, "japanese"), 2 - 2);
  EXPECT_EQ(count(kSeki, "stone-scoring"), (16 + 2 - 2) - (16 + 2 - 2));
}

TEST(Scoring, OpenDameMakeNoSeki) {
  EXPECT_EQ(stones_in_seki(".X.O. XX.OO .X.O."), 0);
  // One eye each side of a gap that Black can close.
  EXPECT_EQ(stones_in_seki(".X.X.XO.O XX.XXXOOO OOOOOOO.O"), 0);
}

TEST(Scoring, EyesInADoubleKoAreNoTerritory) {
  const Board board = diagram(
      ".OX.XOX.. .OXXXOX.. .OXXOOX.. .OX.XOX.. OOXXOOX.. .OXO.OXXX OOXXOOX.. .OXOOOX.. .OXO.OX..");
  const auto [black, white] = count_board(Position(board, rules_named("japanese"), 0), {}).sides;
  EXPECT_EQ(black.territory.count(), 16);
  EXPECT_EQ(white.territory.count(), 7);
}

TEST(Scoring, ADameThatForcesAConnectionTakesAPointOfTerritory) {
  const Board board = diagram(
      "...XO.... ...XO.... ..XXOO... ..XO.O... ..X.OO... ..XXO.... ...XO.... ...XO.... ...XO....");
  EXPECT_EQ(score(Position(board, rules_named("japanese"), 0, Color::black), {}), 23 - 33);
  // White would take that dame first, and under area rules a connection is free.
  EXPECT_EQ(score(Position(board, rules_named("japanese"), 0, Color::white), {}), 23 - 34);
  EXPECT_EQ(score(Position(board, rules_named("chinese"), 0, Color::black), {}), 34 - 46);
}

TEST(Scoring, TerritoryCountsPrisonersAndSuicides) {
  Position position(diagram("OX.O. ..XO. XXXOO"), parse_rules("koSIMPLEscoreTERRITORYtaxSEKIsui1"),
                    0.5F, Color::white);
  play_all(position, "A2 B2");
  EXPECT_EQ(position.prisoners_of(Color::black), 2);
  EXPECT_EQ(position.prisoners_of(Color::white), 0);
  play_all(position, "A3 pass A2");
  EXPECT_EQ(position.prisoners_of(Color::black), 4);
}

TEST(Handicap, WhiteIsPaidForStonesHoweverTheyWerePlaced) {
  for (const auto& [rules, bonus] : {std::pair("chinese", 3),
                                     {"chinese-ogs", 3},
                                     {"aga", 2},
                                     {"japanese", 0},
                                     {"new-zealand", 0},
                                     {"cgos", 0}}) {
    const Position set_up(diagram("X.X ... ..X"), rules_named(rules), 0.5F, Color::white);
    Position played(Shape{3, 3}, rules_named(rules), 0.5F);
    for (const char* stone : {"A3", "C3", "C1"}) {
      played.set_to_move(Color::black);
      play_all(played, stone);
    }
    const float lead =
        (rules_named(rules).counts_territory() ? 6.0F : 9.0F) - 0.5F - static_cast<float>(bonus);
    EXPECT_EQ(score(set_up, {}), lead) << rules;
    EXPECT_EQ(score(played, {}), lead) << rules;
    play_all(played, "B2 A2");
    EXPECT_EQ(played.handicap(), 3);
  }
  Position with_passes(Shape{3, 3}, rules_named("chinese"), 0);
  play_all(with_passes, "B2 pass A1 C3");
  EXPECT_EQ(with_passes.handicap_bonus(), 2);
  with_passes.set_to_move(Color::white);
  play_all(with_passes, "A3");
  EXPECT_EQ(with_passes.handicap_bonus(), 0);
}

TEST(Handicap, AFreeOneHasExactlyThatManyStones) {
  for (const Shape shape : {Shape{2, 2}, {7, 4}, {9, 9}}) {
    for (int stones = 2; stones < shape.area(); ++stones) {
      std::set<int> points;
      for (const Move stone : free_handicap(shape, stones)) points.insert(shape.index(stone));
      EXPECT_EQ(points.size(), stones);
    }
    EXPECT_THROW(free_handicap(shape, shape.area()), UsageError);
  }
  for (const Move stone : free_handicap({19, 19}, 25))
    EXPECT_GE(std::min({stone.x(), stone.y(), 18 - stone.x(), 18 - stone.y()}), 2);
}

TEST(AreaKomi, TurnsATerritoryCountIntoAnAreaOne) {
  const Rules untaxed = parse_rules("koSIMPLEscoreTERRITORYtaxNONEsui0");
  EXPECT_EQ(Position(Shape{9, 9}, untaxed, 6.5F).area_komi(), 7);
  for (int seed = 0; seed < 50; ++seed) {
    Position position = random_position({5, 4}, 40, seed, untaxed);
    position.play(Move::pass());
    EXPECT_EQ(score(as_capture_game(position), {}), score(position, {}));
  }
}

TEST(Cycles, ATripleKoHasNoResultUnderSimpleKoOnly) {
  const Board board = diagram(".XO...XO...XO. XO.O.X.XO.XO.O .XO...XO...XO.");
  Position position(board, rules_named("japanese"), 6.5F);
  constexpr std::string_view kRound = "C2 G2 N2 B2 H2";
  play_all(position, kRound);
  Position strict = position;
  strict.set_rules(rules_named("chinese-ogs"), 0);
  EXPECT_EQ(strict.legality(vertex(strict, "M2")), Legality::superko);
  play_all(position, "M2");
  play_all(position, kRound);
  EXPECT_FALSE(position.is_over());
  play_all(position, "M2");
  EXPECT_TRUE(position.has_no_result());
  EXPECT_TRUE(position.is_over());
  EXPECT_EQ(score(position), 0);
}

TEST(RulesText, NamesAliasesAndEveryCombinationComeBack) {
  for (const auto& [alias, name] : {std::pair("New Zealand", "new-zealand"),
                                    {"stone_scoring", "stone-scoring"},
                                    {"GOE", "ing"},
                                    {"jp", "japanese"},
                                    {"chinese-kgs", "chinese-ogs"},
                                    {"Tromp_Taylor", "tromp-taylor"}})
    EXPECT_EQ(rule_set_name(alias), name);
  for (int code = 0; code < 3 * 3 * 3 * 2 * 3; ++code) {
    const Rules rules{static_cast<KoRule>(code % 3),
                      code / 27 % 2 == 1,
                      code / 54 > 0,
                      static_cast<Scoring>(code / 108),
                      static_cast<Tax>(code / 3 % 3),
                      static_cast<HandicapBonus>(code / 9 % 3)};
    EXPECT_EQ(parse_rules(rules_text(rules)), rules);
    EXPECT_EQ(parse_rules(rules_json(rules)), rules);
  }
  EXPECT_TRUE(fails_with("did you mean 'japanese'", [] { parse_rules("japanse"); }));
  EXPECT_TRUE(
      fails_with("button", [] { parse_rules(R"({"hasButton":true,"scoring":"TERRITORY"})"); }));
  EXPECT_TRUE(fails_with("'ko' must be one of", [] { parse_rules(R"({"ko":"SPIGHT"})"); }));
}

}  // namespace
}  // namespace keima
