#include "net/format/network_file.h"

#include "net/eval/engine_options.h"
#include "net/format/tensor_file.h"
#include "net/graph/architecture.h"
#include "tests/net/reference/reference.h"
#include "tests/support/diagram.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

Model small_network() { return with_random_tensors(make_residual_network(3, 2, 1), 1); }

testing::AssertionResult refused(std::string_view bytes, std::string_view cause) {
  return fails_with(cause, [&] { parse_network(bytes, "n"); });
}

TEST(NetworkFile, SurvivesTheRoundTrip) {
  const ScratchFolder folder;
  save_network(folder / "n", small_network());
  EXPECT_EQ(load_network(folder / "n"), small_network());
}

// The figures are what the release that wrote the file computed. They tie down the features, the
// graph's operations and the decoder together.
void expect_same_meaning(const std::string& fixture, Shape shape, std::array<double, 4> released) {
  EngineOptions engine;
  engine.device = "cpu";
  engine.precision = "fp32";
  engine.seed = 1;
  const Model model = load_network(KEIMA_SOURCE_DIR "/tests/fixtures/" + fixture);
  const auto evaluator = make_evaluator(model, engine.resolved());
  std::array<double, 4> sums{};
  for (int moves = 0; moves < 120; ++moves) {
    const Evaluation got = evaluator->evaluate(random_position(shape, moves, moves));
    sums = {sums[0] + got.policy[moves % 26], sums[1] + got.value.win, sums[2] + got.value.score,
            sums[3] + got.ownership[moves % 25]};
  }
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(sums[i], released[i], 0.002);
}

TEST(NetworkFile, Format1KeepsItsMeaning) {
  expect_same_meaning("run-1/latest.safetensors", {5, 5}, {-64.0726, 55.4975, 10.8051, -5.8746});
}

TEST(NetworkFile, Features2KeepTheirMeaning) {
  expect_same_meaning("keima-2.safetensors", {7, 7}, {-565.5566, 61.1271, 161.0430, 2.9336});
}

TEST(NetworkFile, EveryCutIsRefused) {
  const std::string bytes = serialise_network(small_network());
  EXPECT_TRUE(refused("", "empty"));
  EXPECT_TRUE(refused("<!DOCTYPE html><html>", "it is a web page"));
  EXPECT_TRUE(refused("Not Found", "neither Keima's nor KataGo's: it starts with 'Not Found'"));
  for (size_t size = 9; size < bytes.size(); size += 199) {
    EXPECT_TRUE(refused(bytes.substr(0, size), "cut short")) << size;
  }
}

TEST(NetworkFile, AFlippedBitIsRefusedOrChangesNoWeight) {
  const Model model = small_network();
  const std::string bytes = serialise_network(model);
  Random random(1);
  int refusals = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string damaged = bytes;
    char& byte = damaged[random.below(std::ssize(bytes))];
    byte = static_cast<char>(byte ^ 1 << random.below(8));
    try {
      EXPECT_EQ(parse_network(damaged, "n").tensors, model.tensors);
    } catch (const Error&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 380);
}

TEST(NetworkFile, AnUnsoundModelIsRefusedWithItsCause) {
  const auto changed = [](const std::function<void(Model&)>& change) {
    Model model = small_network();
    change(model);
    return serialise_network(model);
  };
  EXPECT_TRUE(refused(changed([](Model& m) { m.tensors.erase("stem.conv.weight"); }), "missing"));
  EXPECT_TRUE(refused(changed([](Model& m) { m.tensors["pass.out.bias"].values[0] = NAN; }),
                      "'pass.out.bias' holds a value that is not finite"));
  EXPECT_TRUE(
      refused(changed([](Model& m) { m.nodes[3].channels = 1 << 30; }), "1073741824 channels"));
  EXPECT_TRUE(refused(changed([](Model& m) { m.encoder = "keima-9"; }), "features 'keima-9'"));
  EXPECT_TRUE(refused(changed([](Model& m) { m.outputs.pop_back(); }), "no output 'ownership'"));
  EXPECT_TRUE(refused(changed([](Model& m) { m.tensors["x"].shape = {1 << 30, 1 << 30}; }),
                      "does not match its data"));
  EXPECT_TRUE(refused(serialise({}), "no Keima network"));
  EXPECT_TRUE(refused(serialise({{{"format", "keima-network"}, {"format_version", "2"}}, {}}),
                      "needs a newer Keima"));
}

}  // namespace
}  // namespace keima
