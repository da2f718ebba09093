#include "base/thread_pool.h"

#include <gtest/gtest.h>

#include <chrono>

#include "base/error.h"

namespace keima {
namespace {

TEST(Team, EachRoundSeesAllOfTheLast) {
  Team team(3);
  std::vector<int> last(3);
  for (int round = 0; round < 300; ++round) {
    // Long enough for the others to fall asleep.
    if (round % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    std::vector<int> next(3);
    team.run([&](int member) { next[member] = last[(member + 1) % 3] + 1; });
    last = next;
  }
  EXPECT_EQ(last, std::vector(3, 300));
}

TEST(Team, PassesOnAFailureAndWorksOn) {
  Team team(2);
  const auto fail = [](int member) {
    if (member == 1) throw Error("failed");
  };
  EXPECT_THROW(team.run(fail), Error);
  std::vector<int> calls(50);
  team.share(calls.size(), [&](size_t index) { ++calls[index]; });
  EXPECT_EQ(calls, std::vector(50, 1));
}

}  // namespace
}  // namespace keima
