#include <gtest/gtest.h>

#include <atomic>
#include <ostream>
#include <sstream>

#include "gtp/analysis/server.h"
#include "tests/support/evaluators.h"

namespace keima {
namespace {

// It writes `count` queries and then a last line, and may refuse to read until it has.
class AnalysisClient : public std::stringbuf {
 public:
  AnalysisClient(int count, int visits, std::string last_line, bool writes_first)
      : count_(count), visits_(visits), last_line_(std::move(last_line)), reads_(!writes_first) {}

  void run(const ServerSettings& settings) {
    HashEvaluator evaluator;
    std::ostream output(this);
    serve_analysis(
        evaluator, settings, [this](std::string& bytes, bool) { return write(bytes); }, output);
  }

  int replies_with(const std::string& key) const {
    std::istringstream lines(str());
    int found = 0;
    for (std::string line; std::getline(lines, line);) found += Json::parse(line).contains(key);
    return found;
  }

  int furthest_ahead() const { return furthest_ahead_; }

 private:
  bool write(std::string& bytes) {
    if (written_ == count_) {
      bytes = last_line_;
      reads_ = true;
      reads_.notify_all();
      return false;
    }
    bytes = fmt::format(
        R"({{"id":"{}","rules":"cgos","boardXSize":5,"boardYSize":5,"moves":[],"maxVisits":{}}})"
        "\n",
        ++written_, visits_);
    furthest_ahead_ = std::max(furthest_ahead_, written_ - read_);
    return true;
  }

  int sync() override {
    reads_.wait(false);
    ++read_;
    return 0;
  }

  int count_;
  int visits_;
  std::string last_line_;
  std::atomic<bool> reads_;
  int written_ = 0;
  std::atomic<int> read_ = 0;
  int furthest_ahead_ = 0;
};

ServerSettings small_limits(double patience_seconds) {
  ServerSettings settings;
  settings.search.tree_mb = 8;
  settings.max_queue_bytes = 20'000;
  settings.max_unread_bytes = 20'000;
  settings.patience_seconds = patience_seconds;
  return settings;
}

TEST(AnalysisServer, ItReadsNoFurtherAheadThanItsLimitsAndLosesNothing) {
  AnalysisClient client(600, 20, "", false);
  client.run(small_limits(kNoLimit));
  EXPECT_EQ(client.replies_with("rootInfo"), 600);
  EXPECT_LT(client.furthest_ahead(), 100);
}

TEST(AnalysisServer, ATerminateGetsPastAFullQueueOfEndlessSearches) {
  AnalysisClient client(200, 1'000'000'000, R"({"id":"t","action":"terminate_all"})", false);
  client.run(small_limits(0.05));
  EXPECT_GT(client.replies_with("error"), 100);
  EXPECT_EQ(client.replies_with("error") + client.replies_with("turnNumber"), 200);
}

TEST(AnalysisServer, AClientMayWriteEverythingBeforeItReads) {
  AnalysisClient within_limits(2000, 2, "", true);
  within_limits.run({});
  EXPECT_EQ(within_limits.replies_with("rootInfo"), 2000);

  AnalysisClient past_limits(200, 2, "", true);
  past_limits.run(small_limits(0.05));
  EXPECT_GT(past_limits.replies_with("error"), 0);
  EXPECT_EQ(past_limits.replies_with("error") + past_limits.replies_with("rootInfo"), 200);

  AnalysisClient far_past_limits(5000, 2, "", true);
  EXPECT_THROW(far_past_limits.run(small_limits(0.05)), Error);
}

}  // namespace
}  // namespace keima
