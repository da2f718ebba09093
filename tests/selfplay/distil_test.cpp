#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "net/graph/architecture.h"
#include "records/sgf/reader.h"
#include "selfplay/distil/game_plan.h"
#include "selfplay/distil/given_games.h"
#include "selfplay/distil/labeller.h"
#include "selfplay/distil/made_games.h"
#include "selfplay/record_format.h"
#include "selfplay/shard_reader.h"
#include "tests/net/reference/reference.h"
#include "tests/support/evaluators.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

EngineOptions in_fp32(int threads = 1) {
  return EngineOptions{.device = "cpu", .precision = "fp32", .threads = threads, .seed = 1}
      .resolved();
}

Model small_teacher() {
  const std::vector<HeadShape> heads = {{"reply", HeadLayout::moves},
                                        {"pair", HeadLayout::vector, 2}};
  return with_random_tensors(make_network({Architecture::nested, {1, 8}, heads, "keima-3"}, 1), 2);
}

std::vector<GameRecord> stored_games(const Path& folder) {
  std::vector<GameRecord> games;
  ShardReader reader(folder);
  reader.read_new([&](const GameRecord& game) { games.push_back(game); });
  EXPECT_EQ(reader.damaged() + reader.duplicates(), 0);
  return games;
}

Labeller labeller_into(const Path& folder, std::unique_ptr<GameSupply> supply, int threads = 1) {
  const auto player = std::make_shared<HashEvaluator>();
  return {{folder, folder, ""}, std::make_shared<Teacher>(small_teacher(), "small", in_fp32()),
          std::move(supply),    [player] { return NamedNetwork{"player", player}; },
          in_fp32(threads),     0};
}

std::unique_ptr<GameSupply> small_games(int64_t count) {
  return make_new_games({7, 6}, {.main_share = 1}, 1, [] { return true; }, count);
}

// Plays games out with no network. Once the board is half full, the teacher would rather pass.
std::vector<GameRecord> sketched_games(int count) {
  const auto supply = make_new_games({9, 9}, {.main_share = 1}, 1, [] { return true; }, count);
  HashEvaluator evaluator;
  GameRecord blank;
  blank.networks = {"hash"};
  std::vector<GameRecord> records;
  for (const auto& game : supply->take(supply->next_shape().value(), count, blank)) {
    while (!game->is_over()) {
      Evaluation evaluation = evaluator.evaluate(game->question());
      evaluation.policy.back() = game->question().move_count() > 45 ? 20 : -20;
      game->asks_teacher() ? game->take_label(make_label(game->question(), evaluation))
                           : game->take_evaluation(evaluation);
    }
    records.push_back(game->record());
  }
  return records;
}

TEST(Teacher, LabelsWithEveryHeadOfTheSlowReferenceUnderAnySymmetry) {
  const Model model = small_teacher();
  const Teacher teacher(model, "small", in_fp32());
  Position position({5, 5}, rules_named("japanese"), 6.5);
  for (const Move move : {Move::at(1, 0), Move::at(3, 2), Move::at(0, 1)}) position.play(move);
  const Shape shape = position.shape();
  EXPECT_EQ(teacher.new_record().other_heads, (std::vector<std::string>{"reply", "pair"}));

  for (int number = 0; number < 8; ++number) {
    const Symmetry symmetry(number, shape);
    Inference inference;
    const Label label = teacher.label({{{&position, number}}}, inference).at(0);
    const auto outputs = reference_outputs(model, inference.input);
    const auto at = [&](const char* name, int index) {
      return outputs[model.output_index(name)][index];
    };
    EXPECT_NEAR(label.value.score, at("score", 0) * 25 / 4, 1e-3);
    EXPECT_NEAR(std::log(label.value.win / label.value.draw), at("value", 0) - at("value", 1),
                1e-3);
    EXPECT_NEAR(label.others[0].back(), at("reply_pass", 0), 1e-3);
    EXPECT_NEAR(label.others[1][1], at("pair", 1), 1e-3);
    for_each_image(shape, symmetry, [&](int index, int image) {
      EXPECT_NEAR(label.ownership[index] / 64.0, std::tanh(at("ownership", image)), 0.008);
      EXPECT_NEAR(label.others[0][index], at("reply", image), 1e-3);
      if (!position.is_legal(shape.move(index))) {
        EXPECT_EQ(label.policy[index], Label::kNever);
        return;
      }
      EXPECT_NEAR((label.policy.back() - label.policy[index]) / 16.0,
                  at("policy", image) - at("pass", 0), 1.0 / 16);
    });
  }
}

TEST(Teacher, FromSelfplayTakesAPointOfDistantKomiForAPointOfLead) {
  Model model = small_teacher();
  model.metadata.selfplay = {.size = 5, .other_sizes = {}, .komi = 7, .rules = "cgos"};
  const Teacher teacher(model, "small", in_fp32());
  const auto label_at = [&](float komi) {
    const Position position({5, 5}, rules_named("cgos"), komi);
    Inference inference;
    return teacher.label({{{&position, 0}}}, inference).at(0);
  };
  EXPECT_NEAR(label_at(24).value.score, label_at(15).value.score - 9, 1e-3);
  EXPECT_NEAR(label_at(-20).value.score, label_at(-1).value.score + 19, 1e-3);
  EXPECT_EQ(label_at(24).policy, label_at(15).policy);
  EXPECT_NE(label_at(7).policy, label_at(15).policy);
}

TEST(Teacher, FromSelfplayIsNotToldThatAPassEndsAGameWithDeadStones) {
  const Teacher teacher(small_teacher(), "small", in_fp32());
  const auto lead_after_pass = [&](const char* rules, bool resumes) {
    Position position({5, 5}, rules_named(rules), 7);
    position.play(Move::pass());
    if (resumes) position.resume();
    Inference inference;
    return teacher.label({{{&position, 0}}}, inference).at(0).value.score;
  };
  EXPECT_EQ(lead_after_pass("chinese", false), lead_after_pass("chinese", true));
  EXPECT_NE(lead_after_pass("cgos", false), lead_after_pass("cgos", true));
}

TEST(DistilBoards, GetTheirSharesOfTheLabels) {
  Random random(1);
  std::map<std::pair<int, int>, double> points;
  double total = 0;
  for (int game = 0; game < 20'000; ++game) {
    const Shape shape = draw_board({19, 19}, {.main_share = 0.4, .other_sizes = "9:0.3"}, random);
    points[{shape.width, shape.height}] += shape.area();
    total += shape.area();
  }
  const double of_each_square = 0.3 * 0.7 / 15;
  EXPECT_NEAR((points[{19, 19}]) / total, 0.4 + of_each_square, 0.015);
  EXPECT_NEAR((points[{9, 9}]) / total, 0.3 + of_each_square, 0.015);
  for (int size = 5; size <= 18; ++size) EXPECT_GT((points[{size, size}]) / total, 0.008) << size;
  EXPECT_GT(points.size(), 150);
}

TEST(DistilGames, ShowEveryKindOfRulesStartAndView) {
  std::set<std::string> rules;
  std::set<float> komis;
  int handicaps = 0;
  int counted = 0;
  int passes_aside = 0;
  for (const GameRecord& game : sketched_games(200)) {
    EXPECT_EQ(from_frame(to_frame(game)), game);
    rules.insert(game.rules);
    handicaps += static_cast<int>(!game.setup.empty());
    for (const Label& label : game.labels) {
      komis.insert(label.view.komi);
      passes_aside += static_cast<int>(label.view.detour == std::vector{Move::pass()});
    }
    if (game.ending != Ending::passes) continue;
    ++counted;
    const LabelView& last = game.labels.back().view;
    EXPECT_EQ(last.move, game.moves.size());
    EXPECT_NE(last.fresh_rules, "");
  }
  for (const char* name : {"cgos", "chinese", "japanese", "aga-button", "stone-scoring"})
    EXPECT_TRUE(rules.contains(name)) << name;
  EXPECT_GT(handicaps, 5);
  EXPECT_GT(counted, 100);
  EXPECT_GT(passes_aside, 10);
  EXPECT_LT(*komis.begin(), -20);
  EXPECT_GT(*komis.rbegin(), 30);
}

TEST(DistilGames, ALabelThatDoesNotFitItsGameIsRefused) {
  const GameRecord sound = sketched_games(1).at(0);
  const auto is_refused = [&](std::string_view cause, const auto& spoil) {
    GameRecord game = sound;
    spoil(game.labels.back());
    return fails_with(cause, [&] { from_frame(to_frame(game)); });
  };
  EXPECT_TRUE(is_refused("out of place", [](Label& label) { label.view.move = 9999; }));
  EXPECT_TRUE(is_refused("out of place", [](Label& label) { label.view.komi = NAN; }));
  EXPECT_TRUE(is_refused("illegal", [](Label& label) { label.view.detour = {Move::at(20, 0)}; }));
  EXPECT_TRUE(is_refused("no sense", [](Label& label) { label.policy.pop_back(); }));
  EXPECT_TRUE(is_refused("no sense", [](Label& label) { label.ownership[0] = 65; }));
  EXPECT_TRUE(is_refused("no sense", [](Label& label) { label.others.emplace_back(); }));
}

TEST(Labeller, StoresEveryGameAndCountsItsLabels) {
  const ScratchFolder folder;
  Labeller labeller = labeller_into(folder.path(), small_games(11), 3);
  EXPECT_TRUE(labeller.run([] { return false; }));
  int64_t labels = 0;
  for (const GameRecord& game : stored_games(folder.path())) labels += std::ssize(game.labels);
  EXPECT_EQ(labeller.counts().games, 11);
  EXPECT_EQ(labeller.counts().evaluations, labels);
}

TEST(Labeller, AStopKeepsTheLabelsOfUnfinishedGames) {
  const ScratchFolder folder;
  Labeller labeller = labeller_into(folder.path(), small_games(100));
  EXPECT_FALSE(labeller.run([&] { return labeller.counts().evaluations >= 10; }));
  EXPECT_EQ(labeller.counts().games, 0);
  labeller.stop();
  int64_t labels = 0;
  for (const GameRecord& game : stored_games(folder.path())) labels += std::ssize(game.labels);
  EXPECT_EQ(labels, labeller.counts().evaluations);
}

TEST(Relabelling, LabelsEachPositionOfARecordUpToItsFirstFault) {
  const SgfGame game =
      parse_sgf("(;SZ[5]KM[2]RU[Japanese]AB[ab][ba];W[cc];W[dd];B[bb];W[aa];B[ee])").at(0);
  const ScratchFolder folder;
  labeller_into(folder.path(), relabel({given_game(game).value()})).run([] { return false; });
  std::vector<Position> labelled;
  for_each_label(stored_games(folder.path()).at(0),
                 [&](const Position& position, const Label&) { labelled.push_back(position); });
  // The fourth move is a suicide.
  ASSERT_EQ(labelled.size(), 4);
  for_each_move(game, [&](const Position& position, size_t move) {
    if (move >= labelled.size()) return;
    EXPECT_TRUE(labelled[move] == position) << move;
  });
}

}  // namespace
}  // namespace keima
