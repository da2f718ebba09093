#include "match/tournament.h"

#include <map>

#include "engine/ending/sensible_moves.h"
#include "match/baselines.h"
#include "match/table.h"
#include "tests/support/diagram.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

const Conditions kSmall{{{5, 5}, "cgos", 3.5}, {.opening_moves = 2}};

CompetitorHandle rollout(const char* name, int visits) {
  PlayerSettings settings = for_match({});
  settings.play.visits = visits;
  return std::make_shared<Competitor>(rollout_player(name, 1, settings));
}

std::map<Path, std::string> files_in(const ScratchFolder& folder) {
  std::map<Path, std::string> files;
  for (const Path& path : list_files(folder.path(), ".sgf"))
    files[path.filename()] = read_file(path, 1 << 20);
  return files;
}

int64_t play(const ScratchFolder& scratch, const Pairing& pairing, int threads) {
  MatchFolder folder(scratch.path(), kSmall);
  folder.enrol({pairing.a, pairing.b});
  Tournament tournament(kSmall, {pairing}, folder, threads);
  EXPECT_TRUE(tournament.run([] { return false; }));
  return tournament.games_played();
}

TEST(Tournament, AMatchInPartsIsTheMatchInOneGo) {
  const CompetitorHandle a = rollout("a", 10);
  const CompetitorHandle b = rollout("b", 20);
  const ScratchFolder whole;
  EXPECT_EQ(play(whole, {a, b, 20}, 1), 20);

  const ScratchFolder parts;
  EXPECT_EQ(play(parts, {a, b, 7}, 3), 7);
  std::filesystem::remove(parts / "0002_b_vs_a.sgf");
  EXPECT_EQ(play(parts, {b, a, 20}, 2), 14);
  EXPECT_EQ(play(parts, {a, b, 20}, 2), 0);
  EXPECT_EQ(files_in(parts), files_in(whole));
}

TEST(Tournament, APausedMatchLosesNoGame) {
  const ScratchFolder scratch;
  MatchFolder folder(scratch.path(), kSmall);
  Tournament tournament(kSmall, {{rollout("a", 10), rollout("b", 10), 12}}, folder, 1);
  int pauses = 0;
  for (int asked = 0; !tournament.run([&] { return ++asked % 20 == 0; });) ++pauses;
  EXPECT_GT(pauses, 3);
  EXPECT_EQ(folder.missing_games("a", "b", 12), 0);
}

TEST(Tournament, AGameIsTheSameInABatchAndAtATable) {
  const Pairing pairing{rollout("a", 30), std::make_shared<Competitor>(random_player("b")), 6};
  const ScratchFolder batched;
  play(batched, pairing, 2);

  const ScratchFolder alone;
  MatchFolder folder(alone.path(), kSmall);
  Schedule schedule(kSmall, {pairing}, folder);
  Table table(kSmall, [] { return false; });
  while (const std::optional<Fixture> fixture = schedule.next()) folder.add(table.play(*fixture));
  EXPECT_EQ(files_in(alone), files_in(batched));
}

TEST(MatchFolder, RefusesOtherConditionsAndAnotherPlayerOfTheSameName) {
  const ScratchFolder scratch;
  play(scratch, {rollout("a", 2), rollout("b", 2), 2}, 1);
  Conditions other = kSmall;
  other.game.komi = 4;
  EXPECT_TRUE(fails_with("komi '3.5', not '4'", [&] { MatchFolder(scratch.path(), other); }));
  EXPECT_TRUE(fails_with("visits '2', not '3'",
                         [&] { MatchFolder(scratch.path(), kSmall).enrol({rollout("a", 3)}); }));
}

TEST(Baselines, NeverFillTheirOwnEyesAndPassOnlyWhenNothingElseIsLeft) {
  const Position position(diagram(".X.XO. XXXXOO OOOOO."), {}, 0.5F);
  EXPECT_EQ(sensible_moves(position), std::vector{Move::pass()});
  EXPECT_EQ(RolloutEvaluator(1).evaluate(position).value, Value::of_result(8 - 10 - 0.5F));
  EXPECT_EQ(sensible_moves(Position(Shape{3, 3}, {}, 0)).size(), 9);
}

}  // namespace
}  // namespace keima
