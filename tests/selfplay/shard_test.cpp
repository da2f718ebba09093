#include <spdlog/spdlog.h>

#include "selfplay/record_format.h"
#include "selfplay/shard_reader.h"
#include "selfplay/shard_writer.h"
#include "tests/support/games.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

class Shards : public testing::Test {
 protected:
  Shards() {
    spdlog::set_level(spdlog::level::off);
    for (const GameRecord& game : games_) bytes_ += to_frame(game);
  }

  static std::vector<GameRecord> read_new(ShardReader& reader) {
    std::vector<GameRecord> games;
    reader.read_new([&](const GameRecord& game) { games.push_back(game); });
    return games;
  }

  ScratchFolder folder_;
  std::vector<GameRecord> games_ = play_games(small_selfplay(3), 4);
  std::string bytes_;
};

TEST_F(Shards, GamesSurviveTheRoundTripAcrossShards) {
  games_[0].setup = {{Color::white, Move::at(2, 1)}};
  games_[0].moves.clear();
  ShardWriter writer(folder_.path(), 1);
  for (const GameRecord& game : games_) writer.write(game);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 4);
  ShardReader reader(folder_.path());
  std::vector<GameRecord> read = read_new(reader);
  std::ranges::sort(read, {}, &GameRecord::id);
  EXPECT_TRUE(read == games_);
}

TEST_F(Shards, AReaderFollowsAShardByteByByteAndSeesNoDamage) {
  const AppendFile shard(folder_ / "a.games");
  ShardReader reader(folder_.path());
  std::vector<GameRecord> read;
  for (const char byte : bytes_) {
    shard.write({&byte, 1});
    for (const GameRecord& game : read_new(reader)) read.push_back(game);
  }
  EXPECT_TRUE(read == games_);
  EXPECT_EQ(reader.damaged(), 0);
}

TEST_F(Shards, ARepeatedGameIsIgnored) {
  make_folder(folder_ / "copy");
  write_file(folder_ / "a.games", bytes_);
  write_file(folder_ / "copy/a.games", bytes_);
  write_file(folder_ / "._a.games", "left by macOS");
  ShardReader reader(folder_.path());
  EXPECT_EQ(read_new(reader).size(), 4);
  EXPECT_EQ(reader.duplicates(), 4);
  EXPECT_EQ(reader.damaged(), 0);
}

TEST_F(Shards, AFlippedBitCostsOneGameAndIsCounted) {
  const size_t begin = to_frame(games_[0]).size();
  const size_t end = begin + to_frame(games_[1]).size();
  for (size_t at = begin; at < end; at += at < begin + 16 ? 1 : 13) {
    std::string damaged = bytes_;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
    std::filesystem::remove(folder_ / "a.games");
    AppendFile(folder_ / "a.games").write(damaged);
    ShardReader reader(folder_.path());
    const std::vector<GameRecord> read = read_new(reader);
    // A few bits of a frame mean nothing.
    if (read == games_) continue;
    EXPECT_TRUE(read == std::vector({games_[0], games_[2], games_[3]})) << at;
    EXPECT_EQ(reader.damaged(), 1) << at;
  }
}

TEST_F(Shards, AnIntactFrameOfAnImpossibleGameIsRefused) {
  const auto refused = [&](std::string_view cause, const std::function<void(GameRecord&)>& change) {
    GameRecord game = games_[0];
    change(game);
    return fails_with(cause, [&] { from_frame(to_frame(game)); });
  };
  EXPECT_TRUE(
      refused("move 2 is illegal", [](auto& g) { g.moves[1].turn.move = g.moves[0].turn.move; }));
  EXPECT_TRUE(refused("move 1 makes", [](auto& g) { g.moves[0].target[0].move = Move::at(9, 9); }));
  EXPECT_TRUE(refused("outside the sizes", [](auto& g) { g.shape.width = 1 << 20; }));
  EXPECT_TRUE(refused("its result", [](auto& g) { g.ownership.pop_back(); }));
}

}  // namespace
}  // namespace keima
