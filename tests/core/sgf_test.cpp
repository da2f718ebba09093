#include <nlohmann/json.hpp>
#include <sstream>

#include "core/sgf_reader.h"
#include "core/sgf_writer.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

constexpr std::string_view kClean =
    "(;SZ[9]PB[Åsa]PW[a\\]b]RE[W+R]AB[aa][ba]AW[ii];W[cd];B[];W[ee])";

std::string reread(std::string_view text) { return sgf_text(parse_sgf(text).at(0)); }

TEST(Sgf, FilesAsTheyAreReallySavedReadAsTheCleanOne) {
  const std::string clean = reread(kClean);
  EXPECT_EQ(reread(clean), clean);
  EXPECT_EQ(parse_sgf(kClean)[0].white_name, "a]b");
  for (const std::string_view variant :
       {"\xef\xbb\xbf(\r\n;SZ[9]\r\nPB[Åsa]PW[a\\]\\\r\nb]RE[W+R]AB[aa]\r\n[ba]AW[ii];W[cd];B[];W["
        "ee])\r\n",
        "Date: today "
        "(GMT)\n(SiZe[9]PB[\xc5sa]PW[a\\]b]RE[W+R]AddBlack[aa:ba]AW[ii];W[cd];B[tt];W[ee])",
        "(;PB[ Åsa "
        "]PW[a\\]b]RE[W+R]SZ[9:9];AB[aa:ca]AE[ca]AW[ii](;W[cd](;B[](;W[ee])(;W[ff]C[)]))))",
        "(;SZ[9]C[\xe4\xb8]PB[Åsa]PW[a\\]b]RE[W+R]AB[aa][ba]AW[ii];W[cd];B[];W[ee]"}) {
    EXPECT_EQ(reread(variant), clean) << variant;
  }
}

TEST(Sgf, DeepNestingAndCollectionsAreRead) {
  std::string deep = "(;SZ[9]";
  for (int i = 0; i < 200'000; ++i) deep += "(;B[]";
  const std::vector<SgfGame> games =
      parse_sgf(deep + std::string(200'001, ')') + std::string(kClean));
  ASSERT_EQ(games.size(), 2);
  EXPECT_EQ(games[0].moves.size(), 200'000);
  EXPECT_EQ(games[1].moves.size(), 3);
}

TEST(Sgf, AFaultNamesItsLine) {
  EXPECT_TRUE(
      fails_with("line 2: B[jj] is not on the board", [] { parse_sgf("(;SZ[9]\n;B[jj])"); }));
  EXPECT_TRUE(fails_with("line 1: SZ[52] is no size", [] { parse_sgf("(;SZ[52])"); }));
  EXPECT_TRUE(fails_with("line 1: GM[11] is not Go", [] { parse_sgf("(;GM[11])"); }));
  EXPECT_TRUE(fails_with("line 3: the file ends inside", [] { parse_sgf("(;\r\rC[abc"); }));
}

TEST(Sgf, PublicRecordsAgreeWithSgfmill) {
  const Path folder = Path(KEIMA_SOURCE_DIR) / "../shared/data/sgf";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  std::istringstream lines(read_file(folder / "expected.jsonl", 1 << 24));
  int records = 0;
  for (std::string line; std::getline(lines, line); ++records) {
    const nlohmann::json expected = nlohmann::json::parse(line);
    const SgfGame game = read_sgf(folder / expected["file"].get<std::string>()).front();
    EXPECT_EQ(nlohmann::json({game.shape.width, game.shape.height}), expected["size"])
        << expected["file"];
    EXPECT_EQ(game.moves.size(), expected["moves"]) << expected["file"];
  }
  EXPECT_GT(records, 400);
}

TEST(Sgf, ANameThatIsCutInACharacterKeepsTheRest) {
  EXPECT_EQ(parse_sgf("(;PB[我不\xe4])")[0].black_name, "我不\ufffd");
}

}  // namespace
}  // namespace keima
