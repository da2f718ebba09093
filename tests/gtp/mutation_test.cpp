#include <gtest/gtest.h>

#include "base/text.h"
#include "gtp/analysis/query.h"
#include "tests/fuzz/protocol_targets.h"

namespace keima {
namespace {

constexpr std::string_view kScript =
    "boardsize 7\nkomi 6.5\nfixed_handicap 3\nkgs-time_settings byoyomi 10 5 3\ntime_left w 5 2\n"
    "genmove w\nplay b a1\nundo\nkata-set-rules {\"ko\":\"SIMPLE\",\"scoring\":\"TERRITORY\"}\n"
    "12 kata-analyze b 1 avoid b a2,pass 2 ownership true movesOwnership true minmoves 3\n"
    "lz-genmove_analyze w 1\ngogui-setup b g7 w g6\ngogui-setup_player w\nfinal_score\n"
    "final_status_list seki\nkgs-genmove_cleanup b\nclear_board\nplace_free_handicap 11\n"
    "kata-time_settings fischer-capped 5 1 -1 -1\nreg_genmove w\nset_position b a1 w b1\n"
    "rectangular_boardsize 3 2\nset_free_handicap a1 b2\ntime_settings 0 5 1\ngg-undo "
    "0\nshowboard\n";

constexpr std::string_view kQueries =
    R"json({"id":"a","rules":"japanese","komi":6.5,"boardXSize":5,"boardYSize":4,"initialPlayer":"W",)json"
    R"json("initialStones":[["B","A1"]],"moves":[["W","B2"],["B","(2,2)"],["W","pass"]],"maxVisits":9,)json"
    R"json("analyzeTurns":[0,3],"priorities":[1,2],"includeOwnership":true,"includeMovesOwnership":true,)json"
    R"json("avoidMoves":[{"player":"B","moves":["C3"],"untilDepth":2}],"overrideSettings":{"maxTime":1}})json"
    "\n"
    R"({"id":"b","action":"terminate","terminateId":"a","turnNumbers":[0]})"
    "\n";

std::string mutated(std::string_view original, Random& random) {
  const std::vector<std::string> words =
      split_words("-1 0 1 25 26 1e308 nan 2147483647 -2147483648 pass z25 null [] {} \" , \xff w");
  std::string text(original);
  for (int64_t edits = 1 + random.below(4); edits > 0; --edits) {
    const size_t at = random.below(std::ssize(text));
    const size_t start = text.find_last_of(" :[,", at) + 1;
    switch (random.below(4)) {
      case 0:
        text[at] = static_cast<char>(random.below(256));
        break;
      case 1:
        text.erase(at, random.below(20));
        break;
      case 2:
        text.insert(at, text.substr(random.below(std::ssize(text)), random.below(40)));
        break;
      default:
        text.replace(start, text.find_first_of(" ,]}\n", start) - start,
                     words[random.below(std::ssize(words))]);
    }
    text += ' ';
  }
  return text;
}

TEST(Mutation, GtpAlwaysAnswersInFrames) {
  EXPECT_EQ(exercise_gtp(kScript).find('?'), std::string::npos) << exercise_gtp(kScript);
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string script = mutated(kScript, random);
    const std::string output = exercise_gtp(script);
    for (size_t at = 0; at < output.size(); at = output.find("\n\n", at) + 2) {
      ASSERT_TRUE(output[at] == '=' || output[at] == '?') << script;
      ASSERT_NE(output.find("\n\n", at), std::string::npos) << script;
    }
  }
}

TEST(Mutation, AnalysisAlwaysAnswersInJson) {
  EXPECT_EQ(exercise_analysis(kQueries).find("error"), std::string::npos);
  Random random(1);
  for (int trial = 0; trial < 1500; ++trial) {
    const std::string queries = mutated(kQueries, random);
    std::istringstream output(exercise_analysis(queries));
    int replies = 0;
    for (std::string line; std::getline(output, line); ++replies)
      ASSERT_TRUE(Json::accept(line)) << queries;
    ASSERT_GT(replies, 0) << queries;
  }
}

}  // namespace
}  // namespace keima
