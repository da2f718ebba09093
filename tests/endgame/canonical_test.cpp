#include "endgame/canonical.h"

#include <gtest/gtest.h>

#include <set>

#include "base/random.h"

namespace keima {
namespace {

using Id = GameTable::Id;

TEST(Canonical, TheBooksGameHasItsMeanAndTemperature) {
  GameTable table;
  const auto starred = [&](int n) {
    return table.make({table.number(n * kPoint)}, {table.number(n * kPoint)});
  };
  const Id game = table.make({table.number(3 * kPoint)}, {table.make({starred(2)}, {starred(1)})});
  EXPECT_EQ(table.text(game), "{3|{2*|1*}}");
  EXPECT_EQ(fraction_text(table.thermograph(game).mean()), "9/4");
  EXPECT_EQ(fraction_text(table.thermograph(game).temperature()), "3/4");
}

TEST(Canonical, SmallGamesSimplifyAsPublished) {
  GameTable table;
  const Id zero = table.make({}, {});
  const Id one = table.make({zero}, {});
  const Id star = table.make({zero}, {zero});
  const Id up = table.make({zero}, {star});
  EXPECT_EQ(table.text(one), "1");
  EXPECT_EQ(table.text(table.make({zero}, {one})), "1/2");
  EXPECT_EQ(table.make({star}, {star}), zero);
  EXPECT_EQ(table.sum(star, star), zero);
  EXPECT_EQ(table.make({up}, {table.negative(up)}), star);
  EXPECT_EQ(table.sum(up, star), table.make({zero, star}, {zero}));
  EXPECT_EQ(table.sum(table.sum(up, up), star), table.make({zero}, {up}));
}

TEST(Canonical, TwentyTwoGamesAreBornByDayTwo) {
  GameTable table;
  std::vector<Id> born = {table.number(0)};
  for (const size_t expected : {4, 22}) {
    std::set<Id> next;
    const auto subset = [&](int mask) {
      GameTable::Options options;
      for (size_t i = 0; i < born.size(); ++i) {
        if ((mask >> i & 1) != 0) options.push_back(born[i]);
      }
      return options;
    };
    for (int black = 0; black < 1 << born.size(); ++black) {
      for (int white = 0; white < 1 << born.size(); ++white)
        next.insert(table.make(subset(black), subset(white)));
    }
    EXPECT_EQ(next.size(), expected);
    born.assign(next.begin(), next.end());
  }
}

Id random_game(GameTable& table, Random& random, int depth) {
  if (depth == 0 || random.chance(0.2)) return table.number((random.below(9) - 4) * kPoint);
  const auto option = [&](int by) {
    return table.shifted(random_game(table, random, depth - 1), by * kPoint);
  };
  return table.make({option(2), option(1)}, {option(-2), option(-1)});
}

TEST(Canonical, MeansAddAndNoSumIsHotterThanItsParts) {
  GameTable table;
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Id a = random_game(table, random, 3);
    const Id b = random_game(table, random, 2);
    const Id sum = table.sum(a, b);
    EXPECT_EQ(table.sum(sum, table.negative(b)), a);
    EXPECT_EQ(table.thermograph(sum).mean(),
              table.thermograph(a).mean() + table.thermograph(b).mean());
    EXPECT_LE(table.thermograph(sum).temperature(),
              std::max(table.thermograph(a).temperature(), table.thermograph(b).temperature()));
  }
}

}  // namespace
}  // namespace keima
