#include "base/thread_pool.h"

#include <gtest/gtest.h>

#include <chrono>

#include "base/error.h"

namespace keima {
namespace {

TEST(ThreadPool, EachRoundSeesAllOfTheLast) {
  ThreadPool pool(3);
  std::vector<int> last(3);
  for (int round = 0; round < 300; ++round) {
    // Long enough for the others to fall asleep.
    if (round % 100 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    std::vector<int> next(3);
    pool.run([&](int worker) { next[worker] = last[(worker + 1) % 3] + 1; });
    last = next;
  }
  EXPECT_EQ(last, std::vector(3, 300));
}

TEST(ThreadPool, PassesOnAFailureAndWorksOn) {
  ThreadPool pool(2);
  const auto fail = [](int worker) {
    if (worker == 1) throw Error("failed");
  };
  EXPECT_THROW(pool.run(fail), Error);
  std::vector<int> calls(50);
  pool.share(calls.size(), [&](size_t index) { ++calls[index]; });
  EXPECT_EQ(calls, std::vector(50, 1));
}

}  // namespace
}  // namespace keima
