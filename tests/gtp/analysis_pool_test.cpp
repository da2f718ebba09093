#include <gtest/gtest.h>

#include <set>

#include "base/parallel.h"
#include "core/notation.h"
#include "core/rules_text.h"
#include "gtp/analysis/reply.h"
#include "tests/support/evaluators.h"

namespace keima {
namespace {

Query query(const std::string& id, int size, int visits, int priority = 0) {
  Json json =
      Json::parse(R"({"rules":"cgos","moves":[["B","A1"],["W","B2"]],"analyzeTurns":[0,1,2]})");
  json.update({{"id", id},
               {"boardXSize", size},
               {"boardYSize", size},
               {"maxVisits", visits},
               {"priority", priority}});
  return parse_query(json, {});
}

std::vector<Json> replies_to(Evaluator& evaluator, const std::vector<Query>& queries, int searches,
                             int threads) {
  std::vector<Json> replies;
  AnalysisPool pool(evaluator, {{}, searches, 8},
                    [&](const TurnAnalysis& found) { replies.push_back(analysis_reply(found)); });
  for (const Query& each : queries) pool.add(each);
  pool.close();
  run_parallel(threads, [&](int, const std::atomic<bool>&) { pool.work(); });
  return replies;
}

TEST(AnalysisPool, ManyThreadsAndSizesGiveEachTurnItsVisitsOnce) {
  HashEvaluator evaluator;
  const std::vector<Json> replies =
      replies_to(evaluator, {query("3", 3, 300), query("5", 5, 500), query("4", 4, 400)}, 5, 4);
  std::set<std::pair<std::string, int>> seen;
  for (const Json& reply : replies) {
    EXPECT_TRUE(seen.emplace(reply["id"], reply["turnNumber"]).second);
    EXPECT_EQ(reply["rootInfo"]["visits"], 100 * std::stoi(reply["id"].get<std::string>()));
  }
  EXPECT_EQ(seen.size(), 9);
}

TEST(AnalysisPool, HigherPrioritiesAndThenEarlierTurnsComeFirst) {
  HashEvaluator evaluator;
  std::string order;
  for (const Json& reply :
       replies_to(evaluator, {query("a", 3, 5), query("b", 3, 5, 1), query("c", 3, 5)}, 1, 1))
    order += reply["id"].get<std::string>() + reply["turnNumber"].dump();
  EXPECT_EQ(order, "b0b1b2a0a1a2c0c1c2");
}

TEST(TurnQueue, TurnsOfALongGameInAnyOrderAreThoseOfAReplay) {
  Random random(1);
  Json json = Json::parse(R"({"id":"a","rules":"cgos","boardXSize":19,"boardYSize":19})");
  std::vector<Position> replay = {Position(Shape{19, 19}, rules_named("cgos"), 7.5F)};
  for (std::vector<Move> legal; replay.size() <= 700;) {
    Position next = replay.back();
    next.legal_moves(legal);
    const Move move = legal[random.next() % legal.size()];
    json["moves"].push_back(
        {next.to_move() == Color::black ? "B" : "W", vertex_text(move, next.shape())});
    next.play(move);
    json["analyzeTurns"].push_back(replay.size());
    json["priorities"].push_back(random.next() % 20);
    replay.push_back(next);
  }
  TurnQueue queue;
  queue.add(parse_query(json, {}));
  int count = 0;
  for (; !queue.empty(); ++count) {
    const auto [wanted, position] = queue.pop();
    ASSERT_TRUE(position == replay[wanted.turn]) << wanted.turn;
  }
  EXPECT_EQ(count, 700);
  EXPECT_EQ(queue.bytes(), 0);
}

TEST(TurnQueue, AFilterRemovesItsTurnsAndNoOthers) {
  TurnQueue queue;
  for (const Query& each : {query("a", 3, 5), query("ab", 3, 5), query("a", 3, 5, 1)})
    queue.add(each);
  const auto removed = [&](const TurnFilter& filter) {
    std::string text;
    for (const auto& [query, turn] : queue.remove(filter)) text += query->id + std::to_string(turn);
    return text;
  };
  EXPECT_EQ(removed({"b"}), "");
  EXPECT_EQ(removed({"a", std::set{2, 7}}), "a2a2");
  EXPECT_EQ(removed({{}, std::set{1}}), "a1a1ab1");
  EXPECT_EQ(removed({"a"}), "a0a0");
  EXPECT_EQ(removed({}), "ab0ab2");
  EXPECT_EQ(queue.bytes(), 0);
}

TEST(AnalysisPool, QueriesShareBatches) {
  class Counting final : public Evaluator {
   public:
    uint64_t key(const Position& position) const override { return inner_.key(position); }
    void submit(Batch& batch) override { batches += !batch.requests.empty(); }
    void wait(Batch& batch) override { inner_.wait(batch); }

    int batches = 0;

   private:
    HashEvaluator inner_;
  } evaluator;
  EXPECT_EQ(replies_to(evaluator, {query("a", 5, 1), query("b", 5, 1)}, 6, 1).size(), 6);
  EXPECT_EQ(evaluator.batches, 1);
}

TEST(AnalysisPool, AFailingNetworkEndsEveryThread) {
  class Failing final : public FakeEvaluator {
    void fill(const Position& position, Evaluation& /*result*/) const override {
      if (position.move_count() > 2) throw Error("not finite");
    }
  } evaluator;
  EXPECT_THROW(replies_to(evaluator, {query("a", 5, 1000)}, 3, 3), Error);
}

}  // namespace
}  // namespace keima
