#include "net/backend/cuda/schedule.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/error.h"
#include "net/graph/architecture.h"

namespace keima::cuda {
namespace {

// From NVIDIA's tables of compute capabilities.
constexpr CardLimits kH100 = {132, 227 * 1024};
constexpr CardLimits kA100 = {108, 163 * 1024};
constexpr CardLimits kRtx4090 = {128, 99 * 1024};

int convolutions_in(const Schedule& schedule) {
  return std::ranges::count(schedule.steps, 9, &Step::taps);
}

TEST(Schedule, TheNetworkOfThe9x9PresetIsOneKernelOnEveryCard) {
  const Layers network = lower(make_residual_network(6, 96, 1));
  for (const auto& [card, boards] : {std::pair{kH100, 4}, {kA100, 4}, {kRtx4090, 2}}) {
    const int rows = 8 * card.multiprocessors;
    const Schedule schedule = schedule_batch(network, {9, 9, rows}, card, true);
    EXPECT_EQ(schedule.batch.block_boards, boards);
    ASSERT_EQ(schedule.launches.size(), 1);
    EXPECT_EQ(schedule.launches[0].blocks, card.multiprocessors);
    EXPECT_LE(schedule.launches[0].shared_bytes, card.shared_bytes);
  }
}

TEST(Schedule, ASmallBatchIsSpreadOverTheCard) {
  const Layers network = lower(make_residual_network(1, 96, 1));
  EXPECT_EQ(schedule_batch(network, {9, 9, 64}, kH100, true).launches[0].blocks, 64);
  const Schedule layers = schedule_batch(network, {19, 19, 8}, kH100, false);
  for (size_t i = 0; i < layers.steps.size(); ++i) {
    if (layers.steps[i].taps != 9) continue;
    EXPECT_GT(layers.launches[i].blocks, kH100.multiprocessors / 2);
  }
}

TEST(Schedule, AWideNetworkOn19x19TakesOneLaunchALayerAndTwoBuffers) {
  const Layers network = lower(make_residual_network(4, 192, 1));
  for (const CardLimits card : {kH100, kA100, kRtx4090}) {
    const Schedule schedule = schedule_batch(network, {19, 19, 256}, card, true);
    EXPECT_FALSE(schedule.is_one_kernel());
    EXPECT_EQ(convolutions_in(schedule), 9);
    EXPECT_LT(schedule.workspace_bytes, 2.1 * 256 * 361 * 192 * 2);
    for (const Launch launch : schedule.launches) EXPECT_LE(launch.shared_bytes, card.shared_bytes);
  }
}

TEST(Schedule, ABatchBeyondTheKernelsOffsetsIsRefused) {
  const Layers network = lower(make_residual_network(1, 192, 1));
  EXPECT_THROW(schedule_batch(network, {19, 19, 65'536}, kH100, true), OutOfMemoryError);
}

}  // namespace
}  // namespace keima::cuda
