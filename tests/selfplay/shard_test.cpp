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
    for (const GameRecord& game : played) bytes += to_frame(game);
  }

  static std::vector<GameRecord> read_new(ShardReader& reader) {
    std::vector<GameRecord> games;
    reader.read_new([&](const GameRecord& game) { games.push_back(game); });
    return games;
  }

  ScratchFolder folder;
  std::vector<GameRecord> played = play_games(small_selfplay(3), 4);
  std::string bytes;
};

TEST_F(Shards, GamesSurviveTheRoundTripAcrossShards) {
  played[0].setup = {{Color::white, Move::at(2, 1)}};
  played[0].moves.clear();
  ShardWriter writer(folder.path(), 1);
  for (const GameRecord& game : played) writer.write(game);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 4);
  ShardReader reader(folder.path());
  std::vector<GameRecord> read = read_new(reader);
  std::ranges::sort(read, {}, &GameRecord::id);
  for (GameRecord& game : read) EXPECT_GT(std::exchange(game.time, 0), 1'600'000'000'000);
  EXPECT_TRUE(read == played);
}

TEST_F(Shards, AReaderFollowsAShardByteByByteAndSeesNoDamage) {
  const AppendFile shard(folder / "a.games");
  ShardReader reader(folder.path());
  std::vector<GameRecord> read;
  for (const char byte : bytes) {
    shard.write({&byte, 1});
    for (const GameRecord& game : read_new(reader)) read.push_back(game);
  }
  EXPECT_TRUE(read == played);
  EXPECT_EQ(reader.damaged(), 0);
}

TEST_F(Shards, ARepeatedGameIsIgnored) {
  make_folder(folder / "copy");
  write_file(folder / "a.games", bytes);
  write_file(folder / "copy/a.games", bytes);
  write_file(folder / "._a.games", "left by macOS");
  ShardReader reader(folder.path());
  EXPECT_EQ(read_new(reader).size(), 4);
  EXPECT_EQ(reader.duplicates(), 4);
  EXPECT_EQ(reader.damaged(), 0);
}

TEST_F(Shards, AFlippedBitCostsOneGameAndIsCounted) {
  const size_t begin = to_frame(played[0]).size();
  const size_t end = begin + to_frame(played[1]).size();
  for (size_t at = begin; at < end; at += at < begin + 16 ? 1 : 13) {
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
    std::filesystem::remove(folder / "a.games");
    AppendFile(folder / "a.games").write(damaged);
    ShardReader reader(folder.path());
    const std::vector<GameRecord> read = read_new(reader);
    // A few bits of a frame mean nothing.
    if (read == played) continue;
    EXPECT_TRUE(read == std::vector({played[0], played[2], played[3]})) << at;
    EXPECT_EQ(reader.damaged(), 1) << at;
  }
}

TEST_F(Shards, AnIntactFrameOfAnImpossibleGameIsRefused) {
  const auto refused = [&](std::string_view cause, const std::function<void(GameRecord&)>& change) {
    GameRecord game = played[0];
    change(game);
    return fails_with(cause, [&] { from_frame(to_frame(game)); });
  };
  EXPECT_TRUE(
      refused("move 2 is illegal", [](auto& g) { g.moves[1].turn.move = g.moves[0].turn.move; }));
  EXPECT_TRUE(refused("move 1 makes", [](auto& g) { g.moves[0].target[0].move = Move::at(9, 9); }));
  EXPECT_TRUE(refused("move 1 makes", [](auto& g) { g.moves[0].ownership.assign(3, 0); }));
  EXPECT_TRUE(refused("move 1 makes", [](auto& g) { g.moves[0].ownership.assign(25, 9); }));
  EXPECT_TRUE(refused("outside the sizes", [](auto& g) { g.shape.width = 1 << 20; }));
  EXPECT_TRUE(refused("a newer Keima", [](auto& g) { g.rules = "future"; }));
  EXPECT_TRUE(refused("its result", [](auto& g) { g.ownership.pop_back(); }));
}

TEST_F(Shards, PiecesOfAnySizeReadTheSame) {
  std::string damaged = bytes + std::string(300, '\0');
  damaged[to_frame(played[0]).size() + 40] ^= 1;
  write_file(folder / "a.games", damaged);
  const std::vector kept = {played[0], played[2], played[3]};
  for (const int64_t piece_bytes : {1, 7, 100, 555, 1 << 20}) {
    ShardReader reader(folder.path(), piece_bytes);
    EXPECT_TRUE(read_new(reader) == kept) << piece_bytes;
    EXPECT_EQ(reader.damaged(), 2) << piece_bytes;
  }
  EXPECT_EQ(sound_frames(folder / "a.games"),
            to_frame(kept[0]) + to_frame(kept[1]) + to_frame(kept[2]));
}

TEST_F(Shards, AWriterWhoseShardIsTakenAwayStartsAnother) {
  ShardWriter writer(folder.path());
  writer.write(played[0]);
  writer.sync();
  std::filesystem::remove(list_files(folder.path(), kShardExtension).at(0));
  writer.write(played[1]);
  ShardReader reader(folder.path());
  EXPECT_EQ(read_new(reader).at(0).id, played[1].id);
}

}  // namespace
}  // namespace keima
