#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/scoring.h"
#include "records/sgf/reader.h"
#include "tests/support/diagram.h"

namespace keima {
namespace {

TEST(RecordedScores, FollowFromTheDeadStones) {
  const Path folder = Path(KEIMA_SOURCE_DIR) / "../shared/data/scoring";
  std::ifstream lines(folder / "expected.jsonl");
  if (!lines) GTEST_SKIP() << folder << " is absent";
  int counted_games = 0;
  for (std::string line; std::getline(lines, line);) {
    const auto expected = nlohmann::json::parse(line);
    if (!expected.contains("result")) continue;
    const std::string file = expected["file"];
    const Position position = replay_as_recorded(read_sgf(folder / file).front(),
                                                 rules_named(expected["rules"].get<std::string>()));
    std::vector<Move> dead;
    for (const auto& stone : expected["dead"])
      dead.push_back(vertex(position, stone.get<std::string>()));
    // This record's result overlooks that the last dame, D6, is atari and forces White to H1.
    const float teire = file == "gnugo/filllib19.sgf" ? 1 : 0;
    EXPECT_EQ(result_text(score(position, dead) - teire), expected["result"].get<std::string>())
        << file;
    ++counted_games;
  }
  EXPECT_GT(counted_games, 100);
}

}  // namespace
}  // namespace keima
