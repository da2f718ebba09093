#include <cstdlib>
#include <set>
#include <sstream>

#include "core/handicap.h"
#include "tests/support/diagram.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

int shell(const std::string& command) {
  // Debian keeps GNU Go among its games.
  return std::system(("PATH=$PATH:/usr/games; " + command).c_str());  // NOLINT
}

// The words of each reply, after its "=".
std::vector<std::set<std::string>> ask_gnugo(const std::string& flags, const std::string& script) {
  const ScratchFolder folder;
  write_file(folder / "in", script);
  EXPECT_EQ(shell(fmt::format("gnugo --mode gtp {} < {} > {}", flags,
                              shell_quote((folder / "in").string()),
                              shell_quote((folder / "out").string()))),
            0);
  std::vector<std::set<std::string>> replies;
  for (const std::string& word : split_words(read_file(folder / "out", 1 << 30))) {
    if (word == "=")
      replies.emplace_back();
    else
      replies.back().insert(word);
  }
  return replies;
}

struct Peer {
  const char* flags;
  Rules rules;
};

class GnuGo : public testing::Test {
  void SetUp() override {
    if (shell("command -v gnugo > /dev/null") == 0) return;
    const char* ci = std::getenv("CI");
    ASSERT_FALSE(ci != nullptr && std::string(ci) == "true") << "GNU Go is not installed";
    GTEST_SKIP() << "GNU Go is not installed";
  }
};

TEST_F(GnuGo, FixedHandicapsAgree) {
  std::string script;
  std::vector<std::set<std::string>> expected;
  for (int size = 7; size <= 19; ++size) {
    for (int stones = 2; stones <= (size % 2 == 1 && size > 7 ? 9 : 4); ++stones) {
      script += fmt::format("boardsize {}\nclear_board\nfixed_handicap {}\n", size, stones);
      expected.resize(expected.size() + 3);
      for (const Move point : fixed_handicap(size, stones))
        expected.back().insert(vertex_text(point, {size, size}));
    }
  }
  EXPECT_EQ(ask_gnugo("", script), expected);
}

TEST_F(GnuGo, AllLegalAgreesOverRandomGames) {
  for (const auto& [flags, rules] :
       {Peer{"--simple-ko", {KoRule::simple}}, Peer{"--positional-superko", {KoRule::positional}},
        Peer{"--situational-superko", {KoRule::situational}},
        Peer{"--simple-ko --allow-suicide", {KoRule::simple, true}}}) {
    Random random(11);
    std::string script;
    std::vector<std::set<std::string>> expected;
    for (const int size : {3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 7, 9, 9, 19}) {
      script += fmt::format("boardsize {}\nclear_board\n", size);
      expected.resize(expected.size() + 2);
      Position position({size, size}, rules, 7);
      while (position.move_count() < std::min(450, 40 + 3 * size * size)) {
        std::vector<Move> moves;
        position.legal_moves(moves);
        moves.pop_back();
        if (moves.empty()) break;
        std::set<std::string>& vertices = expected.emplace_back();
        for (const Move move : moves) vertices.insert(vertex_text(move, position.shape()));
        const Move move = moves[random.below(std::ssize(moves))];
        script += fmt::format("all_legal {0}\nplay {0} {1}\n",
                              position.to_move() == Color::black ? "black" : "white",
                              vertex_text(move, position.shape()));
        expected.emplace_back();
        position.play(move);
      }
    }
    const std::vector<std::set<std::string>> replies = ask_gnugo(flags, script);
    ASSERT_EQ(replies.size(), expected.size()) << flags;
    for (size_t i = 0; i < replies.size(); ++i) {
      ASSERT_EQ(replies[i], expected[i]) << flags << ", command " << i + 1;
    }
  }
}

}  // namespace
}  // namespace keima
