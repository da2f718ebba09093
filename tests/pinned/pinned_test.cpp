// These tests pin today's behaviour, so that a refactoring cannot change it unnoticed. A commit
// that means to change the search, self-play or training updates the figures, and says why.
#include <gtest/gtest.h>

#include "core/variants/coupons.h"
#include "net/backend/cpu/cpu_backend.h"
#include "net/graph/architecture.h"
#include "search/driver.h"
#include "tests/support/games.h"
#include "train/data/replay_window.h"
#include "train/learner/cpu/cpu_learner.h"
#include "variants/coupon_adapter.h"

namespace keima {
namespace {

std::string short_hash(uint64_t hash) { return fmt::format("{:08x}", hash >> 32); }

// A hash of every root move's visits, over a game of searches that keep their subtrees.
std::string signature(const Position& start, int moves, RootMethod method = RootMethod::puct,
                      int batch_size = 1) {
  const auto evaluator = with_coupon_adapter(std::make_shared<HashEvaluator>());
  Search search(start, {});
  uint64_t hash = 0;
  for (int move = 0; move < moves && !search.position().is_over(); ++move) {
    SearchPlan plan;
    plan.visits = 300;
    plan.root.method = method;
    plan.seed = move;
    search.start(plan);
    run_search(search, *evaluator, {1, batch_size});
    const SearchResult result = search.result();
    for (const SearchResult::Candidate& candidate : result.candidates)
      hash = mix(mix(hash, candidate.move.bits()), candidate.visits);
    search.play(result.move);
  }
  return short_hash(hash);
}

Position empty_board(int size, const char* rules) { return {{size, size}, rules_named(rules), 7}; }

TEST(Pinned, SearchSignature) {
  EXPECT_EQ(signature(empty_board(9, "cgos"), 120), "29ab9878");
  EXPECT_EQ(signature(empty_board(9, "cgos"), 120, RootMethod::gumbel), "678ef764");
  EXPECT_EQ(signature(empty_board(19, "chinese"), 20, RootMethod::puct, 4), "f148fe9d");
  EXPECT_EQ(signature(empty_board(5, "japanese"), 60), "577ed2a4");
  EXPECT_EQ(signature(empty_board(4, "cgos"), 60), "8566172b");
}

TEST(Pinned, SearchSignatureOfVariants) {
  EXPECT_EQ(signature(empty_board(7, "atari-go"), 60), "107f3e94");
  Position coupon_game = empty_board(5, "japanese");
  set_coupons(coupon_game, parse_coupon_rules("4,0.5"));
  EXPECT_EQ(signature(coupon_game, 40), "79f4a47f");
}

std::string hash_of(const std::vector<GameRecord>& games) {
  uint64_t hash = 0;
  for (const GameRecord& game : games) {
    hash = mix(mix(hash, game.setup.size()), std::lround(2 * game.komi));
    hash = mix(mix(hash, static_cast<int>(game.ending)), std::lround(2 * game.score));
    for (const MoveRecord& move : game.moves)
      hash = mix(mix(mix(hash, move.turn.move.bits()), move.visits), move.target.size());
  }
  return short_hash(hash);
}

// Handicaps, random openings and a second size are made common, so that a few games meet them.
std::vector<GameRecord> varied_games(RootMethod method, const char* rules = "cgos") {
  SelfplaySettings settings = small_selfplay(9);
  settings.game.rules = rules;
  settings.selfplay.root.method = method;
  settings.selfplay.opening_share = settings.selfplay.handicap_share = 0.3;
  settings.selfplay.other_sizes = "7:0.3";
  return play_games(settings, 12);
}

TEST(Pinned, SelfplayGames) {
  EXPECT_EQ(hash_of(varied_games(RootMethod::gumbel)), "f709c0da");
  EXPECT_EQ(hash_of(varied_games(RootMethod::puct)), "cb75cc09");
  EXPECT_EQ(hash_of(varied_games(RootMethod::gumbel, "atari-go")), "195a4294");
}

TEST(Pinned, TrainingSteps) {
  const Model model = make_residual_network(2, 16, 1, {head_named("reply").shape()});
  const Encoder& encoder = encoder_for(model);
  TargetOptions targets;
  targets.extra_heads["reply"] = true;
  ReplayWindow window({});
  for (const GameRecord& game : varied_games(RootMethod::gumbel))
    window.add(encode_game(game, encoder, targets));
  EXPECT_EQ(window.size(), 2004);

  for (const std::string& target : cpu_vector_targets()) {
    SCOPED_TRACE(target);
    const auto learner = make_cpu_learner(model, {}, 1, target);
    Random random(1);
    TrainingBatch batch;
    Losses losses;
    // Vector targets round differently, so the losses agree only to a few digits.
    for (const double total : {10.1597, 9.9778, 9.7528, 9.6657}) {
      window.sample(64, window.size(), random, batch);
      losses = learner->step(batch, 0.003);
      EXPECT_NEAR(losses.total, total, 2e-3);
    }
    EXPECT_NEAR(losses.heads["policy"], 4.2629, 1e-3);
    EXPECT_NEAR(losses.heads["value"], 0.9359, 1e-3);
    EXPECT_NEAR(losses.heads["score"], 0.0663, 1e-3);
    EXPECT_NEAR(losses.heads["ownership"], 0.691, 1e-3);
    EXPECT_NEAR(losses.heads["reply"], 4.2132, 1e-3);
  }
}

}  // namespace
}  // namespace keima
