#include "net/contact/first_contact.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/os/system.h"
#include "net/contact/queues.h"
#include "net/eval/gpu_engine.h"
#include "net/eval/network_evaluator.h"
#include "net/graph/architecture.h"
#include "tests/net/contact/faulty_backends.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

using testing::IsSubstring;
using Words = std::vector<std::string>;

Words verdicts(const std::vector<Trial>& trials) {
  Words words;
  for (const Trial& trial : trials)
    words.emplace_back(kVerdictNames[static_cast<int>(trial.verdict)]);
  return words;
}

class FirstContactTest : public testing::Test {
 protected:
  FirstContactTest() {
    setenv("KEIMA_FIRST_CONTACT", folder.c_str(), 1);
    set_trial_program(executable_path());
    set_faults("", "", "");
  }

  static void set_faults(const char* first, const char* second, const char* third) {
    set_fault("first", first);
    set_fault("second", second);
    set_fault("third", third);
  }

  // A process remembers each answer, so every test has a kind of network of its own.
  static Model new_kind_of_network() {
    static int kinds = 0;
    Model model = make_residual_network(1, 8, 1);
    model.nodes.front().name += std::to_string(++kinds);
    return model;
  }

  // The limits are far off, so that a busy machine changes nothing.
  static ContactRequest request(const std::string& backend = "auto") {
    return {"test:0", backend, "int16", "auto", {.seconds = 600, .silent_seconds = 120}};
  }

  // As a later process would ask. It allows the same candidates, but is not remembered.
  static ContactRequest later(const std::string& backend = "auto") {
    ContactRequest again = request(backend);
    again.graphs = "false";
    return again;
  }

  Path kept_file() const { return list_files(folder, ".json").at(0); }

  void expect_the_cpus_results(const EngineOptions& engine, Shape shape = {9, 9}) const {
    Position position(shape, Rules(), 7);
    position.play(Move::at(2, 3));
    const Evaluation got = make_evaluator(model, engine)->evaluate(position);
    const Evaluation wanted =
        make_evaluator(model, moved_to_cpu(engine, "fp32"))->evaluate(position);
    for (size_t i = 0; i < wanted.policy.size(); ++i)
      ASSERT_NEAR(got.policy[i], wanted.policy[i], 1e-3);
  }

  ScratchFolder scratch;
  Path folder = scratch.path() / "kept";
  Model model = new_kind_of_network();
};

TEST_F(FirstContactTest, RightCandidatesPassAndAreTimedOnEachBoard) {
  set_fault("second", "chatters");
  const std::vector<Trial> trials = first_contact(model, request());
  ASSERT_EQ(verdicts(trials), Words(4, "passed"));
  EXPECT_EQ(trials[1].candidate.name(), "first int16 unfused");
  for (const Trial& trial : trials) {
    EXPECT_LT(trial.error, 1e-3);
    for (const std::vector<BatchSpeed>& speeds : trial.speeds) EXPECT_EQ(speeds.at(0).rows, 8);
  }
  EXPECT_FALSE(is_queue_open("third", "test:0"));
}

TEST_F(FirstContactTest, ANewNetworkHidesNoFault) {
  const std::vector<std::pair<std::string, std::string>> faults_and_reasons = {
      {"drops a bias", "where the limit is"},
      {"ignores the globals", "where the limit is"},
      {"keeps old weights", "where the limit is"},
      {"swaps rows", "its policy is off by"},
      {"gives NaN", "its policy is missing or not finite"},
      {"is wrong on 13x13", "on 13x13"},
      {"is wrong on 25x25", "on 25x25"},
      {"is wrong on 6x11", "on 6x11"},
      {"is wrong on 5x5", "on 5x5"},
      {"is wrong in large batches", "in a batch of 128"},
      {"is wrong in small batches", "in a batch of 3"},
      {"is wrong without ownership", "its policy"},
      {"has wrong ownership", "its ownership"}};
  ContactRequest afresh = request("second");
  afresh.afresh = true;
  for (const auto& [fault, reason] : faults_and_reasons) {
    SCOPED_TRACE(fault);
    set_fault("second", fault);
    const Trial trial = first_contact(model, afresh).at(0);
    EXPECT_EQ(trial.verdict, Verdict::wrong);
    EXPECT_PRED_FORMAT2(IsSubstring, reason, trial.reason);
  }
}

TEST_F(FirstContactTest, TheRestGoOnAfterACrashAndAfterRunningOutOfMemory) {
  set_faults("crashes when fused", "runs out of memory", "fails");
  const std::vector<Trial> trials = first_contact(model, request());
  ASSERT_EQ(verdicts(trials), (Words{"crashed", "passed", "out of memory", "failed"}));
  EXPECT_PRED_FORMAT2(IsSubstring, "it died of signal 6", trials[0].reason);
  EXPECT_EQ(trials[2].reason, "the GPU is full");
  EXPECT_EQ(trials[3].reason, "an illegal memory access was encountered");
  const EngineOptions engine = EngineOptions{.device = "test:1"}.resolved();
  EXPECT_EQ(plan_gpus(model, engine).at(0).choices[0].candidate.name(), "first int16 unfused");
  expect_the_cpus_results(engine);
}

TEST_F(FirstContactTest, TheRestGoOnAfterAHangAndAfterABackEndThatDoesNotStart) {
  set_faults("fails to open", "hangs", "");
  ContactRequest impatient = request();
  impatient.limits.silent_seconds = 2;
  const std::vector<Trial> trials = first_contact(model, impatient);
  ASSERT_EQ(verdicts(trials), (Words{"unavailable", "unavailable", "hung", "passed"}));
  EXPECT_EQ(trials[1].reason, "the self-test failed");
  EXPECT_EQ(trials[2].reason, "it made no progress for 2 seconds");
}

TEST_F(FirstContactTest, TheDeadlineEndsItAndTheUntriedGetTheirTurnWhenNeeded) {
  set_fault("first", "hangs");
  set_fault("second", "hangs");
  set_fault("third", "hangs");
  ContactRequest hurried = request();
  hurried.limits.seconds = 0.3;
  const std::vector<Trial> trials = first_contact(model, hurried);
  EXPECT_EQ(verdicts(trials), Words(4, "untried"));
  EXPECT_EQ(trials[3].reason, "no time was left");
  set_fault("third", "");
  EXPECT_EQ(verdicts(first_contact(model, request("third"))), Words{"passed"});
  EXPECT_EQ(verdicts(first_contact(model, later())),
            (Words{"untried", "untried", "untried", "passed"}));
}

TEST_F(FirstContactTest, ASlowBackEndLeavesTimeForTheNext) {
  set_fault("first", "hangs");
  ContactRequest limited = request();
  limited.limits = {.seconds = 8, .silent_seconds = 100};
  EXPECT_EQ(verdicts(first_contact(model, limited)),
            (Words{"untried", "untried", "passed", "passed"}));
}

TEST_F(FirstContactTest, AFreshContactThatRunsOutOfTimeKeepsWhatWasKnown) {
  ASSERT_TRUE(first_contact(model, request("second")).at(0).passed());
  set_fault("second", "hangs");
  ContactRequest afresh = request("second");
  afresh.afresh = true;
  afresh.limits.seconds = 0.1;
  ASSERT_EQ(verdicts(first_contact(model, afresh)), Words{"untried"});
  EXPECT_TRUE(first_contact(model, later("second")).at(0).passed());
}

TEST_F(FirstContactTest, ALargeBatchThatDoesNotFitOnlyLimitsTheBatch) {
  set_fault("second", "has little memory on 13x13");
  const Trial trial = first_contact(model, request("second")).at(0);
  ASSERT_TRUE(trial.passed());
  EXPECT_EQ(trial.reason, "a batch of 16 on 13x13 ran out of memory");
  EXPECT_EQ(trial.best_speed(1, 0).rows, 8);
  EXPECT_GT(trial.retry_time, 0);
}

TEST_F(FirstContactTest, AWrongCandidateIsNeverUsedAndIsAnErrorIfNamed) {
  set_faults("swaps rows", "", "gives NaN");
  const EngineOptions engine = EngineOptions{.device = "test:2,test:3"}.resolved();
  for (const Shape shape : {Shape{9, 9}, Shape{19, 19}, Shape{7, 4}}) {
    EXPECT_EQ(chosen_engine(model, engine, shape).backend, "second");
    expect_the_cpus_results(engine, shape);
  }
  EXPECT_FALSE(is_queue_open("first", "test:2"));
  const EngineOptions named = EngineOptions{.device = "test:2", .backend = "third"}.resolved();
  EXPECT_TRUE(fails_with("third int16 fused: wrong: in a batch of 8",
                         [&] { make_evaluator(model, named); }));
}

TEST_F(FirstContactTest, TheCpuTakesOverOnlyIfNothingWasNamed) {
  // Here it finds no LibTorch.
  std::filesystem::copy_file(executable_path(), scratch.path() / "program");
  set_trial_program(scratch.path() / "program");
  set_faults("fails", "crashes", "gives NaN");
  EngineOptions engine = {.device = "test:0", .vector_target = "auto", .seed = 1};
  EXPECT_EQ(chosen_engine(model, engine, {9, 9}).device, "cpu");
  EXPECT_EQ(make_evaluator(model, engine)->evaluate(Position({5, 5}, Rules(), 7)).policy.size(),
            26);
  engine.may_fall_back_to_cpu = false;
  EXPECT_THROW(make_evaluator(model, engine), Error);
}

TEST_F(FirstContactTest, ANetworkThatTheNamedBackEndLacksGoesToTheOthers) {
  set_faults("lacks a layer", "gives NaN", "");
  const std::vector<Trial> trials = first_contact(model, request("first"));
  EXPECT_EQ(verdicts(trials), (Words{"unsuited", "unsuited", "wrong", "passed"}));
  EXPECT_EQ(trials[0].reason, "it has no attention");
}

TEST_F(FirstContactTest, AskingForWhatNoBackEndHasIsAUsageError) {
  EXPECT_THROW(first_contact(model, {"test:0", "second", "bf16"}), UsageError);
}

TEST_F(FirstContactTest, TheResultIsKeptForTheStructureWhateverTheWeights) {
  ASSERT_TRUE(first_contact(model, request("second")).at(0).passed());
  set_fault("second", "crashes");
  model.tensors = make_residual_network(1, 8, 2).tensors;
  model.notes["generation"] = "7";
  EXPECT_TRUE(first_contact(model, later("second")).at(0).passed());
  EXPECT_EQ(first_contact(make_residual_network(1, 16, 1), request("second")).at(0).verdict,
            Verdict::crashed);
  ContactRequest afresh = request("second");
  afresh.afresh = true;
  EXPECT_EQ(first_contact(model, afresh).at(0).verdict, Verdict::crashed);
}

TEST_F(FirstContactTest, TroubleIsForgottenInTimeButAWrongResultIsNot) {
  set_faults("gives NaN", "runs out of memory", "");
  const Words at_first = {"wrong", "wrong", "out of memory", "passed"};
  ASSERT_EQ(verdicts(first_contact(model, request())), at_first);
  set_faults("", "", "");
  EXPECT_EQ(verdicts(first_contact(model, later())), at_first);

  auto kept = nlohmann::json::parse(read_file(kept_file(), 1 << 20));
  for (nlohmann::json& trial : kept["trials"])
    trial["retry_time"] = trial["retry_time"].get<int64_t>() - 601;
  write_file(kept_file(), kept.dump());
  // This names a back end, but allows all four candidates again.
  set_fault("first", "lacks a layer");
  EXPECT_EQ(verdicts(first_contact(model, request("first"))),
            (Words{"wrong", "wrong", "passed", "passed"}));
}

TEST_F(FirstContactTest, TroubleIsTriedAgainAtOnceIfNothingElseCanRun) {
  set_fault("second", "runs out of memory");
  ASSERT_FALSE(first_contact(model, request("second")).at(0).passed());
  set_fault("second", "");
  EXPECT_TRUE(first_contact(model, later("second")).at(0).passed());
}

TEST_F(FirstContactTest, AProcessThatHasNothingToRunOnTriesAgainAfterAPause) {
  set_fault("second", "crashes");
  ContactRequest same = request("second");
  ASSERT_FALSE(first_contact(model, same).at(0).passed());
  set_fault("second", "");
  EXPECT_FALSE(first_contact(model, same).at(0).passed());
  same.pause_seconds = 0;
  EXPECT_TRUE(first_contact(model, same).at(0).passed());
}

// These back ends work in fp32 whatever they are asked for, so their outputs stay finite.
TEST_F(FirstContactTest, AnFp16CandidateThatHidesAnOverflowIsPassedOver) {
  const Trial trial = first_contact(model, {"test:0", "second", "fp16"}).at(0);
  EXPECT_EQ(trial.outcome(), "unsuited: its outputs would not show an overflow");
}

TEST_F(FirstContactTest, AskingForGraphsLeavesBackEndsThatHaveNone) {
  EXPECT_TRUE(first_contact(model, {"test:0", "second", "int16", "true"}).at(0).passed());
}

TEST_F(FirstContactTest, ADamagedFileIsReplaced) {
  ASSERT_TRUE(first_contact(model, request("second")).at(0).passed());
  const std::string intact = read_file(kept_file(), 1 << 20);
  auto no_speed = nlohmann::json::parse(intact);
  no_speed["trials"][0]["speeds"][2].clear();
  auto other_key = nlohmann::json::parse(intact);
  other_key["key"] = "another card";
  const ContactRequest look_up = {"test:0", "second", "int16", "auto", {.seconds = 0}};
  EXPECT_TRUE(first_contact(model, look_up).at(0).passed());
  for (const std::string& text :
       Words{"", "[1]", other_key.dump(), no_speed.dump(), intact.substr(0, 300)}) {
    write_file(kept_file(), text);
    EXPECT_EQ(first_contact(model, look_up).at(0).verdict, Verdict::untried) << text;
  }
  EXPECT_TRUE(first_contact(model, later("second")).at(0).passed());
  EXPECT_TRUE(first_contact(model, look_up).at(0).passed());
}

TEST_F(FirstContactTest, AFolderThatCannotBeWrittenIsHarmless) {
  write_file(folder, "a file is in the way");
  EXPECT_TRUE(first_contact(model, request("second")).at(0).passed());
}

TEST_F(FirstContactTest, ACardThatThisProcessHoldsIsCheckedInThisProcess) {
  set_fault("second", "is held by the parent");
  ContactRequest held = request("second");
  held.device = "test:4";
  EXPECT_EQ(first_contact(model, held).at(0).verdict, Verdict::unavailable);
  open_queue("second", "test:4");
  EXPECT_TRUE(first_contact(new_kind_of_network(), held).at(0).passed());
}

TEST_F(FirstContactTest, AGivenBatchSizeReachesTheSearch) {
  const EngineOptions engine =
      EngineOptions{.device = "test:5", .backend = "second", .max_batch = 24}.resolved();
  EXPECT_EQ(make_evaluator(model, engine)->capabilities({9, 9}).useful_batch, 24);
}

TEST_F(FirstContactTest, EachBoardHasItsOwnChoiceAndStartsOnlyItsOwnBackEnd) {
  const Choice small = {{"second", Precision::int16}, 64};
  const Choice large = {{"third", Precision::int16}, 16};
  NetworkEvaluator evaluator(model, make_gpu_backend(model, {{"test:6", {small, small, large}}}),
                             0);
  EXPECT_EQ(evaluator.capabilities({13, 13}).useful_batch, 64);
  EXPECT_EQ(evaluator.capabilities({25, 25}).useful_batch, 16);
  evaluator.evaluate(Position({9, 9}, Rules(), 7));
  EXPECT_TRUE(is_queue_open("second", "test:6"));
  EXPECT_FALSE(is_queue_open("third", "test:6"));
  evaluator.evaluate(Position({14, 14}, Rules(), 7));
  EXPECT_TRUE(is_queue_open("third", "test:6"));
}

TEST_F(FirstContactTest, AWarmUpRunsEachSizeOfBatchOnEachDeviceOnce) {
  const EngineOptions engine =
      EngineOptions{.device = "test:7,test:8", .backend = "second", .max_batch = 40}.resolved();
  const std::unique_ptr<Evaluator> evaluator = make_evaluator(model, engine);
  take_launches();
  WarmUp warm_up(engine);
  for (int repeat = 0; repeat < 2; ++repeat) warm_up.finish(*evaluator, {7, 7});
  const std::vector<Launch> launches = take_launches();
  // Two devices run four sizes, with ownership and without.
  EXPECT_EQ(launches.size(), 2 * 4 * 2);
  EXPECT_EQ(std::set(launches.begin(), launches.end()).size(), launches.size());
  std::set<int> sizes;
  for (const auto& [device, shape] : launches) sizes.insert(shape.rows);
  EXPECT_EQ(sizes, (std::set{8, 16, 32, 40}));
  EXPECT_EQ(launches.front().second.rows, 40);
}

Trial timed(const std::string& backend, const std::vector<BatchSpeed>& speeds) {
  return {.candidate = {backend}, .verdict = Verdict::passed, .speeds = {speeds, speeds, speeds}};
}

TEST(ChooseFastest, TakesTheBestRateThenTheSmallestBatchThatComesNearIt) {
  std::vector<Trial> trials = {timed("steady", {{8, 50}, {32, 100}, {128, 101}}),
                               timed("wide", {{8, 10}, {32, 60}, {128, 195}, {512, 200}}),
                               timed("wrong", {{8, 900}})};
  trials[2].verdict = Verdict::wrong;
  EXPECT_EQ(choose_fastest(trials, 0, 0).value().name(),
            "wide fp32 fused, in batches of up to 128");
  EXPECT_EQ(choose_fastest(trials, 0, 40).value().name(),
            "steady fp32 fused, in batches of up to 40");
  trials[0].speeds[2] = {{8, 300}};
  EXPECT_EQ(choose_fastest(trials, 2, 0).value().candidate.backend, "steady");
  EXPECT_FALSE(choose_fastest(std::span(trials).last(1), 0, 0));
}

TEST(ChooseFastest, PrefersTheQuickerSmallBatchAmongNearEquals) {
  const std::vector<Trial> trials = {timed("eager", {{8, 10}, {128, 200}}),
                                     timed("replayed", {{8, 30}, {128, 198}})};
  EXPECT_EQ(choose_fastest(trials, 0, 0).value().candidate.backend, "replayed");
}

}  // namespace
}  // namespace keima
