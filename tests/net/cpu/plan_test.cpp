#include "net/backend/cpu/plan.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "net/backend/cpu/cpu_backend.h"
#include "net/backend/cpu/tiling.h"
#include "net/graph/architecture.h"
#include "tests/net/cpu/cases.h"
#include "tests/net/reference/reference.h"

namespace keima::cpu {
namespace {

int64_t int16_layers(const Model& model, Precision precision = Precision::int16) {
  const Plan plan = make_plan(model, precision);
  return std::ranges::count_if(plan.steps, [](const Step& step) {
    return step.kernel == Kernel::winograd && step.precision == Precision::int16;
  });
}

TEST(CpuPlan, FusesAllOfAResidualNetworkIntoItsLayers) {
  const Plan plan = make_plan(make_residual_network(6, 16, 1), Precision::int16);
  EXPECT_EQ(std::ranges::count(plan.steps, Kernel::scale, &Step::kernel), 0);
}

TEST(CpuPlan, NeedsThreeBoardsOfActivationsAtAnyDepth) {
  const Plan plan = make_plan(make_residual_network(12, 16, 1), Precision::int16);
  EXPECT_EQ(std::ranges::count(plan.buffers, true, &Value::spatial), 3);
}

TEST(CpuPlan, KeepsOrdinaryLayersInThePrecisionAskedFor) {
  const Model model = with_random_tensors(make_residual_network(6, 32, 1), 2);
  EXPECT_EQ(int16_layers(model), 12);
  EXPECT_EQ(int16_layers(model, Precision::fp32), 0);
}

TEST(CpuPlan, FallsBackToFp32OnlyForOutliersThatCannotBeEqualised) {
  EXPECT_EQ(int16_layers(with_outlying_channel(1e4F, false)), 1);
  EXPECT_EQ(int16_layers(with_outlying_channel(1e4F, true)), 0);
  EXPECT_EQ(int16_layers(with_outlying_channel(1e12F, false)), 0);
}

TEST(CpuTiling, ChoosesTheTileWithFewerProducts) {
  const auto side = [](int size, size_t channels) { return best_tile_side(size, size, channels); };
  EXPECT_EQ(side(6, 32), 3);
  EXPECT_EQ(side(7, 32), 4);
  EXPECT_EQ(side(9, 80), 3);
  EXPECT_EQ(side(9, 96), 5);
  EXPECT_EQ(side(6, 96), 4);
  EXPECT_EQ(side(19, 32), 4);
  EXPECT_EQ(side(19, 96), 5);
}

TEST(CpuTiling, TakesNoProductsForWhatOverhangsTheBoard) {
  Tiling tiling;
  tiling.cover(19, 19, 5, 2);
  const TileRun run = tiling.run(0, 32);
  EXPECT_EQ(run.end_full_width - run.first_full_width, 2 * 12);
  EXPECT_EQ(run.end_full_height, 2 * 12);
  EXPECT_EQ(run.end_full_height - run.first_full_width, 2 * 9);
}

TEST(CpuPlan, CountsTheProductsOfItsTiles) {
  // The first convolution reads the planes, and multiplies nothing.
  EXPECT_EQ(cpu_product_count(two_convolutions(20), Precision::int16, 9, 9), 9 * 25 * 20 * 20);
  EXPECT_EQ(cpu_product_count(two_convolutions(96), Precision::int16, 19, 19), 27 * 27 * 96 * 96);
}

TEST(CpuPlan, RunsATransformersProductsInInt16AndQuantisesEachInputOnce) {
  const Plan plan = make_plan(transformer(64, {2, 2, 32, 32}), Precision::int16);
  EXPECT_EQ(std::ranges::count(plan.steps, Precision::int16, &Step::precision), 8);
  EXPECT_EQ(std::ranges::count(plan.steps, true, &Step::input_is_quantised), 3);
  EXPECT_EQ(std::ranges::count(plan.steps, Kernel::scale, &Step::kernel), 0);
}

}  // namespace
}  // namespace keima::cpu
