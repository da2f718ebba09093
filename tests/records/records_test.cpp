#include "core/rules_text.h"
#include "records/seal.h"
#include "records/sgf/cleaning.h"
#include "records/sgf/reader.h"
#include "records/sgf/writer.h"
#include "tests/records/record_samples.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

// Clean SGF on one line, from the size on.
std::string converted(std::string_view bytes) {
  std::string text;
  parse_sgf_trees(bytes, [&](const SgfTree& tree) { text += sgf_text(cleaned(tree)); });
  std::erase(text, '\n');
  return text.substr(text.find("SZ["));
}

std::string with_replaced(std::string_view sample, std::string_view old, std::string_view part) {
  std::string text(sample);
  return text.replace(text.find(old), old.size(), part);
}

TEST(Records, AGibFileGivesItsFactsAndPasses) {
  EXPECT_EQ(converted(kGibSample),
            "SZ[19]KM[6.5]RU[Japanese]PB[a(b)]BR[1k]PW[이창호]WR[9d]RE[B+2.5]DT[2015-08-09]"
            "TM[1200]OT[3x30 byo-yomi];B[qc];W[];B[as];W[dp])");
}

TEST(Records, AnNgfFileGivesItsFactsAndPasses) {
  EXPECT_EQ(converted(kNgfSample),
            "SZ[9]KM[0]RU[Japanese]PB[ann]BR[12k]PW[Go Seigen]WR[9p]RE[B+T]DT[2017-03-16]"
            "GN[Rated game]PC[www.example.org]HA[2]AB[cg][gc];W[ai];B[];W[ed])");
  EXPECT_EQ(converted(kOldNgfSample),
            "SZ[19]KM[7.5]RU[Chinese]PB[马晓春]BR[1d]PW[聂卫平]WR[9d]DT[2006-09-05]GN[名人战]"
            ";B[qd];W[dd]C[黑棋这一手很严厉])");
}

TEST(Records, AUgfFileGivesItsFactsCommentsAndVariations) {
  EXPECT_EQ(converted(kUgfSample),
            "SZ[9]HA[2]KM[-5.5]RU[Japanese]PB[井山裕太]BR[9d]PW[ソフト]WR[2k?]RE[W+7.5]"
            "DT[2019-03-08]AB[cg][gc]C[ann [ 2k?\\]: Hi!]"
            ";W[ah](;B[ef]C[good];W[])(;B[ia];W[ha]C[worse]))");
  const std::string downwards = with_replaced(kUgfSample, "=IGS", "=JPN");
  EXPECT_EQ(parse_sgf(downwards).at(0).moves.at(0).turn.move, Move::at(0, 1));
}

TEST(Records, ResultsAreSpelledAsInSgf) {
  const auto result = [](std::string_view sample, std::string_view old, std::string_view part) {
    return parse_sgf(with_replaced(sample, old, part)).at(0).result;
  };
  for (const auto& [code, expected] : {std::pair("1", "W+2.5"),
                                       {"3", "B+R"},
                                       {"4", "W+R"},
                                       {"7", "B+T"},
                                       {"8", "W+T"},
                                       {"255", ""}}) {
    EXPECT_EQ(result(kGibSample, "GRLT:0", std::string("GRLT:") + code), expected);
  }
  for (const auto& [words, expected] : {std::pair("Black wins by 0.5!", "B+0.5"),
                                        {"White wins by  resign!", "W+R"},
                                        {"White wins by 12 points.", "W+12"},
                                        {"Black resigns", "W+R"},
                                        {"250수 흑 3집반승", "B+3.5"},
                                        {"백 불계승", "W+R"},
                                        {"黑半目胜", "B+0.5"},
                                        {"Draw", "0"},
                                        {"", ""}}) {
    EXPECT_EQ(result(kNgfSample, "White loses on time!", words), expected) << words;
  }
  for (const auto& [winner, expected] :
       {std::pair("B,C", "B+R"), {"W,T", "W+T"}, {"B,F2", "B+F"}, {"D,", "0"}, {"P,", ""}}) {
    EXPECT_EQ(result(kUgfSample, "W,7.50", winner), expected);
  }
}

TEST(Records, AFaultNamesItsLine) {
  for (const auto& [bytes, message] :
       {std::pair(with_replaced(kGibSample, "0 18", "0 19"), "line 14: 'STO 0 4 1 0 19' is not on"),
        {with_replaced(kGibSample, " 3 15", " 3"), "line 15: 'STO 0 5 2 3' is no move"},
        {with_replaced(kGibSample, "INI 0 1 0", "INI 0 1 10"), "gives no handicap"},
        {with_replaced(kGibSample, "\\GS", ""), "before \\GS"},
        {with_replaced(kNgfSample, "WFEEF", "WKEEK"), "line 15: 'PMADWKEEK' is not on the board"},
        {with_replaced(kNgfSample, "WFEEF", "WF"), "line 15: 'PMADWF' is no move"},
        {with_replaced(kNgfSample, "\n9\n", "\n52\n"), "line 2: '52' gives no size"},
        {std::string(kNgfSample).append(kNgfSample), "starts a second game"},
        {with_replaced(kUgfSample, "AB,W1", "AJ,W1"), "line 16: 'AJ,W1,1,0' is not on the board"},
        {with_replaced(kUgfSample, "Crypt=0", "Crypt=1"), "encrypted"},
        {std::string(kUgfSample) + std::string(kMaxSgfNodes, '\n'), "1000000 lines"}}) {
    EXPECT_TRUE(fails_with(message, [text = bytes] { parse_sgf(text); }));
  }
}

TEST(Records, WhatIsMissingOrSkippedGetsAWarning) {
  for (const auto& [bytes, warning] :
       {std::pair(with_replaced(kGibSample, "\\GE\n", ""),
                  "line 15: the game ends before its closing \\GE"),
        {with_replaced(kGibSample, "SKI", "XYZ"), "line 13: lines that are no moves are skipped"},
        {with_replaced(kGibSample, "DUM:0", "DUM:5"),
         "line 6: DUM:5 is left out of the komi, since its unit is not known"},
        {with_replaced(kNgfSample, "PMADWFEEF", ""), "line 12: it states 3 moves, but holds 2"},
        {with_replaced(kUgfSample, ".Text,2", ".Fig,2"),
         "line 20: diagrams beside the game are skipped"}}) {
    EXPECT_EQ(parse_sgf(bytes).at(0).warnings, std::vector<std::string>{warning});
  }
}

TEST(Records, TooManyJoinedGamesAreRefusedBeforeAnyIsRead) {
  std::string text;
  for (int i = 0; i <= kMaxSgfGames; ++i) text += "\\HS\n";
  EXPECT_TRUE(fails_with("100000 games", [&] { parse_sgf(text); }));
}

TEST(Records, JoinedFilesAndGamesWithNoMovesAreRead) {
  EXPECT_EQ(parse_sgf(std::string(kGibSample).append(kGibSample)).size(), 2);
  EXPECT_EQ(parse_sgf(std::string(kUgfSample).append(kUgfSample)).size(), 2);
  EXPECT_EQ(parse_sgf(kNgfSample.substr(0, kNgfSample.find("PM"))).at(0).setup.size(), 2);
}

TEST(Records, SgfThatQuotesAnotherFormatIsStillSgf) {
  const std::vector<SgfGame> games = parse_sgf("Mail\n(;SZ[5]C[\nPMABBREER\n\\HS\n];B[aa])");
  EXPECT_EQ(games.at(0).shape.width, 5);
}

TEST(Records, AnArchiveNamesItsMembersAndKeepsToTheCallersLimit) {
  const std::string archive = record_fixture("two-games.zip");
  std::vector<std::string> origins;
  const auto note = [&](const SgfTree& tree) { origins.push_back(tree.origin); };
  EXPECT_TRUE(fails_with("more than the limit", [&] { parse_sgf_trees(archive, note, 101); }));
  parse_sgf_trees(archive, note, 102);
  EXPECT_EQ(origins, (std::vector<std::string>{"a.sgf", "b.sgf"}));
}

TEST(Records, AHandicapWithNoStonesGetsTheFixedPointsWhereTheMovesAllowIt) {
  EXPECT_EQ(converted("(;SZ[9]HA[3];W[aa])"), "SZ[9]HA[3]AB[cg][gc][cc];W[aa])");
  for (const char* bytes : {"(;SZ[9]HA[3];W[aa];B[cc])", "(;SZ[5]HA[3];W[aa])",
                            "(;SZ[9]HA[2];B[aa];B[bb];W[ee])", "(;SZ[9]HA[2])"}) {
    EXPECT_TRUE(parse_sgf(bytes).at(0).setup.empty()) << bytes;
    EXPECT_EQ(converted(bytes).find("AB["), std::string::npos) << bytes;
  }
}

TEST(Records, RulesAreReadAsFarAsTheyAreKnown) {
  for (const auto& [text, rules] : {std::pair("Japanese (1989)", "japanese"),
                                    {"中国规则", "chinese"},
                                    {"koSIMPLEscoreTERRITORYtaxSEKIsui0novelty1", "japanese"},
                                    {"koNOVELscoreAREA", ""},
                                    {"ko is banned", ""}}) {
    const SgfGame game = parse_sgf(fmt::format("(;CA[UTF-8]RU[{}])", text)).at(0);
    EXPECT_EQ(game.rules, rules) << text;
    EXPECT_EQ(game.warnings.size(), 1) << text;
  }
}

TEST(Seal, HoldsForOnePurposeUntilAnythingButLineEndsChanges) {
  const ScratchFolder folder;
  const std::string text =
      sealed_text(to_tree(parse_sgf("(;B[aa]C[a\\]\nb];W[bb])").at(0)), "test");
  const auto is_whole = [&](const std::string& contents, const char* purpose = "test") {
    write_file(folder / "a.sgf", contents, Sync::later);
    return read_sealed(folder / "a.sgf", purpose).is_whole;
  };
  EXPECT_TRUE(is_whole(text + text));
  EXPECT_TRUE(is_whole(with_replaced(text, "\n", "\r\n")));
  EXPECT_FALSE(is_whole(text, "another"));
  EXPECT_FALSE(is_whole(with_replaced(text, "W[bb]", "W[bb]TR[aa]")));
  EXPECT_FALSE(is_whole(text + "My notes"));
  EXPECT_FALSE(is_whole(text + "(;B[cc])"));
}

}  // namespace
}  // namespace keima
