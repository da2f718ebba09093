#include "net/cpu/plan.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "net/architecture.h"
#include "net/cpu/tiling.h"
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
  EXPECT_EQ(int16_layers(model), 13);
  EXPECT_EQ(int16_layers(model, Precision::fp32), 0);
}

TEST(CpuPlan, FallsBackToFp32OnlyForOutliersThatCannotBeEqualised) {
  EXPECT_EQ(int16_layers(with_outlying_channel(1e4F, false)), 2);
  EXPECT_EQ(int16_layers(with_outlying_channel(1e4F, true)), 1);
  EXPECT_EQ(int16_layers(with_outlying_channel(1e12F, false)), 1);
}

TEST(CpuTiling, ChoosesTheTileWithFewerProducts) {
  const auto side = [](int size) {
    Tiling tiling;
    tiling.cover(size, size, 1);
    return tiling.side();
  };
  EXPECT_EQ(side(6), 3);
  EXPECT_EQ(side(7), 4);
  EXPECT_EQ(side(9), 3);
  EXPECT_EQ(side(19), 4);
}

}  // namespace
}  // namespace keima::cpu
