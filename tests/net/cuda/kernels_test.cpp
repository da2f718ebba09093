#include <fmt/format.h>

#include "base/error.h"
#include "base/random.h"
#include "net/backend/cuda/schedule.h"
#include "net/graph/architecture.h"
#include "net/graph/model_builder.h"
#include "tests/net/cpu/cases.h"
#include "tests/net/cuda/card.h"

namespace keima {
namespace {

constexpr int kRtxSharedBytes = 99 * 1024;

// One pooling block of this width between narrow ends, which keeps the slow reference quick.
Model wide_layers(int channels) {
  ModelBuilder net(1);
  const int planes = net.planes(7);
  const int stem = net.relu("stem.relu", net.conv("stem", planes, channels, 3));
  const int bias = net.linear("bias", net.globals(3), channels);
  const int narrow = net.relu("narrow.relu", net.conv("narrow", stem, 19, 1));
  const int wide = net.broadcast("broadcast", net.conv("wide", narrow, channels, 3), bias);
  const int trunk = net.relu("trunk", net.add("add", wide, stem));
  net.output("points", net.conv("points", trunk, 3, 1));
  net.output("vector", net.linear("vector", net.pool("pool", trunk), 21));
  return with_random_tensors(net.model(), 2);
}

template <typename Value>
std::vector<Value> repeated(const std::vector<Value>& values, int copies) {
  std::vector<Value> all;
  for (int copy = 0; copy < copies; ++copy) all.insert(all.end(), values.begin(), values.end());
  return all;
}

std::vector<std::vector<double>> repeated(std::vector<std::vector<double>> outputs, int copies) {
  for (std::vector<double>& output : outputs) output = repeated(output, copies);
  return outputs;
}

InputRows repeated(const InputRows& rows, int copies) {
  return {rows.width, rows.height, rows.count * copies, repeated(rows.planes, copies),
          repeated(rows.globals, copies)};
}

class Kernels : public CardTest {
 protected:
  // Both as one kernel, where that fits, and a layer at a time. Each run gets memory of its exact
  // size, so that the emulator sees a stray access.
  static void expect_agreement(const Model& model, const InputRows& rows) {
    const auto expected = reference_outputs(model, rows);
    for (const bool one_kernel : {true, false}) {
      EXPECT_LT(relative_error(run(*open_card(), model, rows, one_kernel), expected),
                kHalfTolerance)
          << fmt::format("{} boards of {}x{}, one kernel: {}", rows.count, rows.width, rows.height,
                         one_kernel);
    }
    if (is_emulated()) {
      EXPECT_EQ(emulated().bank_conflicts, 0);
    }
  }
};

TEST_F(Kernels, AgreeWithTheReferenceOnEveryShapeOfBoard) {
  const Model model = residual_network(2, 12);
  for (const auto& [width, height, count] : {std::array{2, 2, 101},
                                             {3, 7, 5},
                                             {9, 9, 11},
                                             {13, 13, 3},
                                             {17, 2, 2},
                                             {19, 19, 3},
                                             {25, 25, 1},
                                             {1, 5, 3}}) {
    expect_agreement(model, random_rows(model, width, height, count, 3));
  }
}

TEST_F(Kernels, AgreeWithTheReferenceOnADistilledDesign) {
  const Model model =
      with_random_tensors(make_network({Architecture::nested, {2, 24}, {}, "keima-3"}, 1), 2);
  expect_agreement(model, random_rows(model, 9, 9, 3, 3));
}

TEST_F(Kernels, AgreeWithTheReferenceForEveryWidthOfLayer) {
  for (const int channels : {1, 15, 17, 40, 64, 75, 96, 130, 192, 280}) {
    SCOPED_TRACE(fmt::format("{} channels", channels));
    const Model model = wide_layers(channels);
    expect_agreement(model, random_rows(model, 5, 7, 3, channels));
  }
}

// The tiling depends on the card, so a real one gets the same share for each multiprocessor.
TEST_F(Kernels, AgreeWithTheReferenceWithEverySizeOfTile) {
  if (is_emulated()) emulated().multiprocessors = 1;
  const cuda::CardLimits card = card_limits();
  const int copies = card.multiprocessors;
  std::set<std::pair<bool, int>> tiles;
  for (const int channels : {16, 32, 48, 64, 96}) {
    const Model model = wide_layers(channels);
    const InputRows rows = random_rows(model, 9, 9, 8, 1);
    const auto expected = reference_outputs(model, rows);
    for (const bool one_kernel : {true, false}) {
      const auto schedule =
          cuda::schedule_batch(cuda::lower(model), {9, 9, 8 * copies}, card, one_kernel);
      for (const cuda::Step& step : schedule.steps) {
        if (step.taps == 9) tiles.insert({schedule.is_one_kernel(), step.tiling.column_tiles});
      }
      EXPECT_LT(relative_error(run(*open_card(), model, repeated(rows, copies), one_kernel),
                               repeated(expected, copies)),
                kHalfTolerance)
          << channels << " channels, one kernel: " << one_kernel;
    }
  }
  // A card with less shared memory never uses the widest tiles.
  EXPECT_GE(tiles.size(), card.shared_bytes > kRtxSharedBytes ? 2 * 5 : 2 * 3);
}

TEST_F(Kernels, AgreeWithTheReferenceOnRandomCardsAndShapes) {
  Random random(7);
  for (int round = 0; round < 16; ++round) {
    const auto between = [&](int least, int most) {
      return least + static_cast<int>(random.below(most - least + 1));
    };
    if (is_emulated()) {
      emulated().multiprocessors = between(1, 9);
      emulated().shared_bytes = between(kRtxSharedBytes / 2, 227 * 1024);
    }
    const Model model = wide_layers(between(1, 140));
    const int width = between(2, 19);
    const int height = between(2, 19);
    expect_agreement(
        model, random_rows(model, width, height, between(1, 500 / (width * height) + 1), round));
  }
}

TEST_F(Kernels, AgreeWithTheReferenceOnAnyGraphThatTheyAccept) {
  std::vector<Case> cases = graph_cases();
  for (Case& each : channel_count_cases()) cases.push_back(std::move(each));
  int accepted = 0;
  for (const Case& each : cases) {
    SCOPED_TRACE(each.name);
    if (!cuda::why_kernels_cannot_run(each.model).empty()) continue;
    expect_agreement(each.model, each.input);
    ++accepted;
  }
  EXPECT_GE(accepted, 10);
}

TEST_F(Kernels, KeepAResidualThatIsStillNeeded) {
  ModelBuilder net(1);
  const int stem = net.conv("stem", net.planes(40), 20, 3);
  const int own_input = net.add("own.add", net.conv("own", stem, 20, 3), stem);
  const int inner = net.relu("inner.relu", net.conv("inner", own_input, 20, 3));
  const int first = net.add("first.add", net.conv("first", inner, 20, 3), own_input);
  const int second = net.add("second.add", net.conv("second", first, 20, 3), own_input);
  const int read_again = net.conv("read_again", second, 5, 1);
  net.output("read_again", read_again);
  net.output("last", net.conv("last", read_again, 1, 1));
  net.output("vector", net.linear("vector", net.globals(2), 1));
  const Model model = with_random_tensors(net.model(), 2);
  expect_agreement(model, random_rows(model, 11, 7, 7, 1));
}

TEST_F(Kernels, LetAnOverflowReachTheOutputs) {
  Model model = residual_network(2, 16);
  for (float& weight : model.tensors.at("stem.conv.weight").values) weight *= 3e4F;
  for (const bool one_kernel : {true, false}) {
    const auto outputs = run(*open_card(), model, random_rows(model, 5, 5, 1, 1), one_kernel);
    EXPECT_FALSE(std::isfinite(outputs[model.output_index("value")][0]));
  }
}

using SlowKernels = Kernels;

TEST_F(SlowKernels, AgreeWithTheReferenceAtThePresetsWidths) {
  for (const int shared_bytes : {227 * 1024, kRtxSharedBytes}) {
    if (is_emulated()) emulated() = {.multiprocessors = 1, .shared_bytes = shared_bytes};
    const Model narrow = residual_network(2, 96);
    expect_agreement(narrow, random_rows(narrow, 9, 9, 4, 1));
  }
  const Model wide = residual_network(1, 192);
  expect_agreement(wide, random_rows(wide, 19, 19, 1, 1));
}

// These show that the tests above can fail.
class PlantedFault : public EmulatorTest {
 protected:
  // Runs both ways, with layers that take several passes. Gives the first error, or "".
  static std::string error_in_runs() {
    emulated().multiprocessors = 1;
    const Model model = wide_layers(80);
    try {
      for (const bool one_kernel : {true, false})
        run(*open_card(), model, random_rows(model, 9, 9, 3, 1), one_kernel);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }
};

TEST_F(PlantedFault, EveryMissingBarrierIsFound) {
  ASSERT_EQ(error_in_runs(), "");
  const std::set<std::string> barriers = emulated().barriers;
  EXPECT_EQ(barriers.size(), 4);
  for (const std::string& barrier : barriers) {
    emulated().missing_barrier = barrier;
    EXPECT_NE(error_in_runs(), "") << barrier;
  }
}

TEST_F(PlantedFault, EveryEarlyReadOfACopyIsFound) {
  ASSERT_EQ(error_in_runs(), "");
  const std::set<std::string> waits = emulated().waits;
  EXPECT_EQ(waits.size(), 2);
  for (const std::string& wait : waits) {
    emulated().early_wait = wait;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "before it has been waited for", error_in_runs());
  }
}

TEST_F(PlantedFault, AnAccessOutOfBoundsIsFound) {
  const Model model = residual_network(1, 48);
  const auto error_with = [&](int emulator::Controls::* missing) -> std::string {
    const auto card = open_card();
    emulated().*missing = 4;
    try {
      run(*card, model, random_rows(model, 9, 9, 3, 1), true);
    } catch (const Error& error) {
      emulated().*missing = 0;
      return error.what();
    }
    return "";
  };
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "shared memory is out of bounds, at convolution.h",
                      error_with(&emulator::Controls::missing_shared_bytes));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "global memory is out of bounds, at small_steps.h",
                      error_with(&emulator::Controls::missing_global_bytes));
}

TEST_F(PlantedFault, ACardThatMultipliesDifferentlyFailsTheSelfTest) {
  emulated().transposes_products = true;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "failed a self-test: a product", error_in_runs());
}

}  // namespace
}  // namespace keima
