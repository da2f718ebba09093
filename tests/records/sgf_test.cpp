#include "records/sgf/cleaning.h"
#include "records/sgf/reader.h"
#include "records/sgf/writer.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

using Strings = std::vector<std::string>;
using Turns = std::vector<Turn>;

constexpr std::string_view kClean =
    "(;SZ[9]PB[Åsa]PW[a\\]b]RE[W+R]AB[aa][ba]AW[ii];W[cd];B[];W[ee])";
// Black has just taken a ko at C2, and White takes back at once.
constexpr std::string_view kKoFault = "(;SZ[4:3]AB[ba][ab][bc]AW[ca][db][cc][bb];B[cb]\n;W[bb])";

SgfGame game_of(std::string_view bytes) { return parse_sgf(bytes).at(0); }
std::string reread(std::string_view bytes) { return sgf_text(game_of(bytes)); }
Position end_of(const SgfGame& game) { return replay_as_recorded(game, rules_named("chinese")); }

// After the header that every file gets.
std::string body_of(const std::string& text) { return text.substr(text.find("SZ[")); }

std::string clean_copy(std::string_view bytes) {
  std::string text;
  parse_sgf_trees(bytes, [&](const SgfTree& tree) { text += sgf_text(cleaned(tree)); });
  return text;
}

std::string repeated(std::string_view part, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += part;
  return text;
}

TEST(Sgf, FilesAsTheyAreReallySavedReadAsTheCleanOne) {
  const std::string clean = reread(kClean);
  EXPECT_EQ(body_of(clean),
            "SZ[9]PB[Åsa]PW[a\\]b]RE[W+R]AB[aa][ba]AW[ii]\n;W[cd]\n;B[]\n;W[ee])\n");
  EXPECT_EQ(reread(clean), clean);
  EXPECT_EQ(game_of(kClean).white_name, "a]b");
  for (const std::string_view variant :
       {"\xef\xbb\xbf(\r\n;SZ[9]\r\nPB[Åsa]PW[a\\]\\\r\nb]RE[W+R]AB[aa]\r\n[ba]AW[ii];W[cd];B[];W["
        "ee])\r\n",
        "Date: today (GMT) (;-)\n"
        "(SiZe[9]PB[\xc5sa]PW[a\\]b]RE[W+R]AddBlack[aa:ba]AW[ii];White[cd];B[tt];W[ee])",
        "(;PB[ Åsa "
        "]PW[a\\]b]RE[W+R]SZ[9:9];AB[aa:ca]AE[ca]AW[ii](;W[cd](;B[](;W[ee])(;W[ff]C[)]))))",
        "(;CA[UTF-8]SZ[9]C[\xe4\xb8]PB[Åsa]PW[a\\]b]RE[W+R]AB[aa][ba]AW[ii];W[cd];B[];W[ee]",
        "(;;sz [9]KM[]HA[1]PB[Åsa]PW[a\\]b]AB[aa]AW[ii]AB[ba]W[c\rd]B[pass];W[EE]RE[W+R])"}) {
    EXPECT_EQ(reread(variant), clean) << variant;
    EXPECT_EQ(reread(clean_copy(variant)), clean) << variant;
  }
}

TEST(Sgf, DeepNestingAndCollectionsAreReadAndWritten) {
  constexpr int kDepth = 100'000;
  const std::string deep =
      "(;SZ[9]" + repeated("(;B[]", kDepth) + repeated(")(;W[aa])", kDepth) + ")";
  const std::vector<SgfGame> games = parse_sgf(clean_copy(deep + std::string(kClean)));
  ASSERT_EQ(games.size(), 2);
  EXPECT_EQ(end_of(games[0]).move_count(), kDepth);
  EXPECT_EQ(games[1].moves.size(), 3);
}

TEST(Sgf, AFaultNamesItsLine) {
  for (const auto& [bytes, message] :
       {std::pair("(;SZ[9]\n;B[jj])", "line 2: B[jj] is not on the board"),
        {"(;SZ[9]\r\nAB[aa:jj])", "line 2: AB[aa:jj] is not on the board"},
        {"(;SZ[52])", "line 1: SZ[52] is no size"},
        {"(;GM[11])", "line 1: GM[11] is not Go"},
        {"(;\r\rC[abc", "line 3: the file ends inside"},
        {"(;\n;[aa])", "line 2: a value has no property name"},
        {"(;B[aa]\n;W[aa])", "line 2: move 2 is illegal: A19 is occupied"}}) {
    EXPECT_TRUE(fails_with(message, [&] { end_of(game_of(bytes)); }));
  }
}

TEST(Sgf, WhatIsPastALimitIsRefused) {
  std::string properties;
  for (int i = 0; i < 300; ++i)
    properties += fmt::format("X{:c}{:c}[]", 'A' + i / 26, 'A' + i % 26);
  for (const auto& [rest, message] :
       {std::pair(repeated(";", kMaxSgfNodes), "1000000 nodes in a game"),
        {repeated("(", kMaxSgfNodes + 1), "1000000 levels"},
        {"XX" + repeated("[]", kMaxSgfValues + 1), "2000000 values in a game"},
        {"C[" + repeated("x", kMaxSgfValueBytes + 1) + "]", "1 MB in a value"},
        {properties, "200 properties in a node"},
        {repeated(";B[aa]", 20'001), "20000 moves in a main line"},
        {repeated(")(;", 100'000), "100000 games in a file"}}) {
    EXPECT_TRUE(fails_with(message, [&] { parse_sgf("(;" + rest + ")"); }));
  }
}

TEST(Sgf, WhatIsSkippedOrMendedGetsAWarning) {
  for (const auto& [bytes, warning] :
       {std::pair("(;B[aa]\n", "line 2: the file ends before the game's closing parenthesis"),
        {";SZ[9]\n(;B[aa])", "line 1: nodes outside the game's parentheses are skipped"},
        {"(;B[aa])\n;W[bb])", "line 2: nodes outside the game's parentheses are skipped"},
        {"(;oops, X1[cc] B[aa])", "line 1: text that is no property is skipped"},
        {"(;C[Bo [3k]: hi :)];B[aa])", "line 1: a ']' with no backslash is read as text"},
        {"(;RU[house];B[aa])", "line 1: RU[house] names no known rules"},
        {"(;KM[nan];B[aa])", "line 1: KM[nan] is no komi, and is ignored"},
        {"(;HA[3];W[aa])",
         "HA[3] comes with no handicap stones; they are put on the fixed points"}}) {
    const SgfGame game = game_of(bytes);
    EXPECT_EQ(game.warnings, Strings{warning});
    EXPECT_EQ(game.moves.size(), 1) << bytes;
  }
}

TEST(SgfKomi, IsReadInPoints) {
  for (const auto& [root, komi, is_guess] : {std::tuple("KM[6.5]", 6.5, false),
                                             {"KM[ 6,5 ]", 6.5, false},
                                             {"KM[-59.50]", -59.5, false},
                                             {"KM[100]", 100, false},
                                             {"KM[0]", 0, false},
                                             {"KM[375]", 7.5, true},
                                             {"KM[750]", 7.5, true},
                                             {"KM[650]", 6.5, true},
                                             {"KM[50]", 0.5, true},
                                             {"KM[3.75]", 7.5, true},
                                             {"KM[0]RU[Chinese]AP[GNU Go:3.8]AP[foxwq]", 7.5, true},
                                             {"KM[0]HA[0]RU[Japanese]AP[foxwq]", 6.5, true},
                                             {"KM[0]HA[1]AP[foxwq]", 0, false},
                                             {"KO[7.5]", 7.5, true},
                                             {"CA[UTF-8]KO[黒6目半]", 6.5, true}}) {
    const std::string bytes = fmt::format("({};B[aa])", root);
    const SgfGame game = game_of(bytes);
    EXPECT_TRUE(game.states_komi) << root;
    EXPECT_EQ(game.komi, komi) << root;
    EXPECT_EQ(game.warnings.size(), is_guess ? 1 : 0) << root;
    EXPECT_EQ(game_of(clean_copy(bytes)).komi, komi) << root;
  }
  for (const char* bytes : {"(;)", "(;KM[])", "(;KM[12345])", "(;;B[aa]KO[])"})
    EXPECT_FALSE(game_of(bytes).states_komi) << bytes;
}

TEST(SgfKomi, KeimasOwnIsTakenAtItsWord) {
  for (const float komi : {50.F, 375.F, 3.75F})
    EXPECT_EQ(game_of(sgf_text(SgfGame{{9, 9}, komi})).komi, komi);
}

TEST(SgfEncoding, ASecondByteMayBeABackslashOrABracket) {
  for (const std::string stated : {"CA[Shift_JIS]", "CA[sjis]"}) {
    const SgfGame game = game_of("(;PB[\x83\x5c]PW[\x83\x5d\x83\x93]" + stated + ";B[aa])");
    EXPECT_EQ(game.black_name, "ソ");
    EXPECT_EQ(game.white_name, "ゾン");
    EXPECT_TRUE(game.warnings.empty());
  }
}

TEST(SgfEncoding, EachGameOfACollectionHasItsOwn) {
  const std::vector<SgfGame> games =
      parse_sgf("(;PB[\xb9\xc5]CA[GB2312])(;PB[\xb9\xda]CA[EUC-KR])(;CA[UTF-8]PB[é]C[(;CA[GBK])");
  ASSERT_EQ(games.size(), 3);
  EXPECT_EQ((Strings{games[0].black_name, games[1].black_name, games[2].black_name}),
            (Strings{"古", "박", "é"}));
}

TEST(SgfEncoding, ANameThatFoxCutInACharacterKeepsTheRest) {
  const SgfGame game = game_of("(;PB[我不\xe4]PW[b]AP[foxwq])");
  EXPECT_EQ(game.black_name, "我不\ufffd");
  EXPECT_EQ(game.white_name, "b");
  EXPECT_EQ(game.warnings, (Strings{"the UTF-8 text has 1 damaged character"}));
}

TEST(SgfCleaning, KeepsTheTreeAndMendsTheSpelling) {
  EXPECT_EQ(body_of(clean_copy("(FF[1]SiZe[19:13]KM[650]HA[1]AP[a]AP[b]AB[cc:aa]XY[1]XY[2]B[dd]"
                               "(;W[tt]C[a\r\n\\]]C[b](;AE[aa]B[ee]C[c])(;PL[2]))(;W[zz]))")),
            "SZ[19:13]KM[6.5]HA[0]AB[aa:cc]XY[1][2]\n;B[dd]\n"
            "(;W[]C[a\n\\]\nb]\n(;AE[aa]\n;B[ee]C[c])\n(;PL[W]))\n(;W[zz]))\n");
}

TEST(SgfGame, RulesAreWrittenAsOtherProgramsKnowThem) {
  for (const auto& [read, name, written] :
       {std::tuple("japanese", "japanese", "RU[Japanese]"),
        {"New Zealand", "new-zealand", "RU[NZ]"},
        {"Ing", "ing", "RU[GOE]"},
        {"koPOSITIONALscoreAREAtaxNONEsui0", "cgos", "RU[cgos]"}}) {
    const SgfGame game = game_of(fmt::format("(;RU[{}])", read));
    EXPECT_EQ(game.rules, name);
    EXPECT_EQ(body_of(sgf_text(game)), fmt::format("SZ[19]{})\n", written));
  }
}

TEST(SgfGame, SetUpMayComeAnywhereAndKeepsThePrisoners) {
  const std::string body =
      "SZ[5]AW[aa]\n;B[ab]\n;B[ba]C[Twice]BL[1.50]\n;AW[ab]AE[ba]\n;W[cc]\n;AB[ee]PL[W])\n";
  const SgfGame game = game_of("(;" + body);
  EXPECT_EQ(body_of(sgf_text(game)), body);
  EXPECT_EQ(game.moves[2].edits,
            (Turns{{Color::white, Move::at(0, 1)}, {Color::empty, Move::at(1, 0)}}));
  const Position end = replay(game, rules_named("japanese"));
  EXPECT_EQ(end.board().hash(), end_of(game_of("(;SZ[5]AW[ab][cc]AB[ee])")).board().hash());
  EXPECT_EQ(end.to_move(), Color::white);
  EXPECT_EQ(end.prisoners_of(Color::black), 1);
  EXPECT_EQ(end.prisoners_of(Color::white), 0);
}

TEST(SgfGame, TruncatingLeavesThePositionBeforeAMove) {
  SgfGame game = game_of("(;SZ[5];B[aa];AW[bb];B[cc];AW[dd]PL[B])");
  const std::string whole = sgf_text(game);
  truncate(game, 2);
  EXPECT_EQ(sgf_text(game), whole);
  truncate(game, 1);
  EXPECT_EQ(body_of(sgf_text(game)), "SZ[5]\n;B[aa]\n;AW[bb]PL[B])\n");
  EXPECT_EQ(end_of(game).to_move(), Color::black);
  truncate(game, 0);
  EXPECT_EQ(end_of(game).board().hash(), 0);
}

TEST(SgfGame, WhatBreaksTheRulesIsReplayedAsRecorded) {
  for (const auto& [bytes, fault, stones_left] :
       {std::tuple<std::string_view, std::string, int>(
            kKoFault, "line 2: move 2 is illegal: B2 retakes a ko", 7),
        {"(;SZ[3]AB[aa]AW[ab][bb][ca];B[ba])", "line 1: move 1 is illegal: B3 is suicide", 3},
        {"(;SZ[3]AB[aa]AW[ab][ba])", "a set-up stone has no liberty", 2}}) {
    const SgfGame game = game_of(bytes);
    EXPECT_TRUE(fails_with(fault, [&] { replay(game, rules_named("chinese")); }));
    Strings warnings;
    const Board board = replay_as_recorded(game, rules_named("chinese"), &warnings).board();
    EXPECT_EQ(board.stone_count(Color::black) + board.stone_count(Color::white), stones_left);
    ASSERT_EQ(warnings.size(), 1);
    EXPECT_TRUE(warnings[0].starts_with(fault)) << warnings[0];
  }
}

}  // namespace
}  // namespace keima
