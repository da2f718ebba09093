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

std::string with_header(const std::string& key, const std::string& value) {
  TensorFile file = parse_tensor_file(serialise_network(small_network()));
  file.metadata[key] = value;
  return serialise(file);
}

TEST(NetworkFile, ReadsCapabilitiesAsDocumentedAndWritesThemBack) {
  const Model model = parse_network(with_header("capabilities", R"({
      "selfplay": {"size": 13, "other_sizes": [9, 19], "komi": -0.5, "rules": "japanese"},
      "knows_endings": true, "from_a_later_release": [1]})"),
                                    "n");
  const Metadata expected = {.selfplay = SelfplayOrigin{13, {9, 19}, -0.5, "japanese"},
                             .knows_endings = true};
  EXPECT_EQ(model.metadata, expected);
  EXPECT_EQ(parse_network(serialise_network(model), "n"), model);
}

TEST(NetworkFile, CapabilitiesOutrankTheNoteForPeople) {
  Model model = small_network();
  model.notes["trained_on"] = "self-play on 9x9, cgos rules, komi 7";
  EXPECT_EQ(parse_network(serialise_network(model), "n").metadata, Metadata());
}

TEST(NetworkFile, BadCapabilitiesAreRefusedWithTheirKey) {
  for (const auto& [json, cause] : std::map<std::string, std::string>{
           {"{", "not a JSON object"},
           {R"({"knows_endings": 1})", "'knows_endings' in its capabilities must be true or false"},
           {R"({"selfplay": 9})", "'selfplay'"},
           {R"({"selfplay": {"size": 1e99}})", "'size'"},
           {R"({"selfplay": {"size": 9, "other_sizes": [99]}})", "'other_sizes'"},
           {R"({"selfplay": {"size": 9, "komi": "7"}})", "'komi'"},
           {R"({"selfplay": {"size": 9, "komi": 7}})", "'rules'"}}) {
    EXPECT_TRUE(refused(with_header("capabilities", json), cause)) << json;
  }
}

TEST(NetworkFile, OlderFilesGainCapabilitiesAndKeepTheirChecksum) {
  const std::map<std::string, Metadata> expected = {
      {"keima-2.safetensors", {.selfplay = SelfplayOrigin{7, {}, 7, "cgos"}}},
      {"katago-1.safetensors",
       {.selfplay = std::nullopt, .knows_endings = true, .takes_playout_advantage = true}}};
  for (const auto& [name, metadata] : expected) {
    const Path path = KEIMA_SOURCE_DIR "/tests/fixtures/" + name;
    const Model model = load_network(path);
    EXPECT_EQ(model.metadata, metadata) << name;
    const Model again = parse_network(serialise_network(model), name);
    EXPECT_EQ(again, model) << name;
    EXPECT_EQ(checksum(again.tensors), stated_checksum(path)) << name;
  }
  const auto converted = [](const std::string& note) {
    return parse_network(with_header("trained_on", note), "n").metadata;
  };
  EXPECT_EQ(converted("self-play on 9x9, aga rules, komi 7.5 (also on sizes 7, 19)").selfplay,
            (SelfplayOrigin{9, {7, 19}, 7.5, "aga"}));
  EXPECT_TRUE(converted("a fixed set of games").fixed_set);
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
