#include "base/error.h"
#include "base/parallel.h"
#include "base/random.h"
#include "net/backend/cuda/cards.h"
#include "net/backend/cuda/layers.h"
#include "tests/net/cpu/cases.h"
#include "tests/net/cuda/card.h"
#include "tests/support/queued_backend.h"

namespace keima {
namespace {

using CudaDevice = CardTest;
using EmulatedCard = EmulatorTest;

TEST_F(CudaDevice, ThreadsThatLoadAndDropNetworksEachGetTheirOwnResults) {
  const auto queue = std::make_shared<DeviceQueue>(open_card());
  run_parallel(3, [&](int thread, const std::atomic<bool>&) {
    Random random(thread);
    for (int generation = 0; generation < 3; ++generation) {
      const Model model = residual_network(1, 8, 3 * thread + generation);
      const auto backend = make_queued_backend(
          model, {queue}, {.precision = Precision::fp16, .max_batch = 16, .fuse = thread != 0});
      std::array<Inference, 3> several;
      for (Inference& inference : several) {
        inference.input = random_rows(model, 3 + random.chance(0.5), 3,
                                      1 + static_cast<int>(random.below(24)), random.next());
        backend->submit(inference);
      }
      for (Inference& inference : several) {
        backend->wait(inference);
        EXPECT_LT(relative_error(inference.outputs, reference_outputs(model, inference.input)),
                  kHalfTolerance);
      }
    }
  });
}

TEST_F(CudaDevice, GivesOnlyTheOutputsThatAreWanted) {
  const Model model = residual_network(2, 8);
  const InputRows rows = random_rows(model, 5, 4, 3, 1);
  const auto card = open_card();
  for (const bool one_kernel : {true, false}) {
    const auto all = run(*card, model, rows, one_kernel);
    for (size_t wanted = 0; wanted < all.size(); ++wanted) {
      std::vector<std::vector<float>> expected(all.size());
      expected[wanted] = all[wanted];
      EXPECT_EQ(run(*card, model, rows, one_kernel, OutputSet{1} << wanted), expected);
    }
  }
}

TEST_F(CudaDevice, ARowGivesTheSameBitsInAnyBatchAndEitherWay) {
  const Model model = residual_network(2, 24);
  const InputRows rows = random_rows(model, 7, 7, 9, 1);
  InputRows last = rows;
  last.count = 1;
  last.planes.erase(last.planes.begin(), last.planes.end() - std::ssize(rows.planes) / rows.count);
  last.globals.erase(last.globals.begin(),
                     last.globals.end() - std::ssize(rows.globals) / rows.count);
  const auto card = open_card();
  const auto alone = run(*card, model, last, true);
  for (const bool one_kernel : {true, false}) {
    const auto together = run(*card, model, rows, one_kernel);
    for (size_t i = 0; i < alone.size(); ++i)
      EXPECT_EQ(std::vector(together[i].end() - std::ssize(alone[i]), together[i].end()), alone[i]);
  }
}

TEST_F(CudaDevice, RefusesANetworkThatItHasNoKernelFor) {
  const Model model = transformer(16, {2, 2, 8, 8});
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "no kernel for the layer",
                      cuda::why_kernels_cannot_run(model));
  EXPECT_THROW(open_card()->load(model, {}), Error);
}

TEST_F(EmulatedCard, ANarrowNetworkIsOneLaunch) {
  const Model model = residual_network(3, 16);
  const auto card = open_card();
  emulated().launches = 0;
  run(*card, model, random_rows(model, 9, 9, 20, 1), true);
  EXPECT_EQ(emulated().launches, 1);
}

TEST_F(EmulatedCard, NewWeightsNeitherAllocateNorPauseTheCard) {
  const auto card = open_card();
  const DeviceSettings settings = {.precision = Precision::fp16};
  auto network = card->load(residual_network(1, 8, 0), settings);
  network = card->load(residual_network(1, 8, 1), settings);
  const InputRows rows = random_rows(residual_network(1, 8), 3, 3, 2, 1);
  run(*card, residual_network(1, 8), rows, true);
  emulated().allocations = emulated().pauses = 0;
  for (int generation = 2; generation < 9; ++generation) {
    const Model model = residual_network(1, 8, generation);
    network = card->load(model, settings);
    EXPECT_LT(relative_error(run(*card, model, rows, true), reference_outputs(model, rows)),
              kHalfTolerance);
  }
  EXPECT_EQ(emulated().allocations, 0);
  EXPECT_EQ(emulated().pauses, 0);
}

TEST_F(EmulatedCard, EveryCardFromAmpereOnGetsCodeThatItCanLoad) {
  for (const int capability : {80, 86, 89, 90, 100, 120, 121, 130}) {
    emulated().capability = capability;
    EXPECT_EQ(gpu_cards().at(0).capability, capability);
    EXPECT_NO_THROW(open_card()) << capability;
  }
  emulated().capability = 75;
  EXPECT_THROW(open_card(), Error);
}

TEST_F(EmulatedCard, ABatchThatDoesNotFitIsAnErrorAndASmallerOneStillRuns) {
  const Model model = residual_network(1, 16);
  emulated().memory_bytes = 200 << 10;
  const auto card = open_card();
  EXPECT_THROW(run(*card, model, random_rows(model, 9, 9, 64, 1), false), OutOfMemoryError);
  const InputRows rows = random_rows(model, 9, 9, 2, 1);
  EXPECT_LT(relative_error(run(*card, model, rows, false), reference_outputs(model, rows)),
            kHalfTolerance);
}

}  // namespace
}  // namespace keima
