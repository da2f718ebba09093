#include "net/backend/torch/runtime.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <stdexcept>
#include <thread>

#include "base/error.h"
#include "base/parallel.h"
#include "net/backend/torch/capture_lock.h"
#include "net/backend/torch/work_timer.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

void fail_in_torch(const char* message) {
  translating_errors([&] { throw std::runtime_error(message); }, "train.batch_size");
}

TEST(TorchErrors, CudnnWithoutAnEngineIsOutOfMemory) {
  for (const char* message : {"FIND was unable to find an engine to execute this computation",
                              "GET was unable to find an engine to execute this computation"}) {
    EXPECT_THROW(fail_in_torch(message), OutOfMemoryError);
    EXPECT_TRUE(fails_with("cuDNN found no engine", [&] { fail_in_torch(message); }));
    EXPECT_TRUE(fails_with("lower train.batch_size", [&] { fail_in_torch(message); }));
  }
}

TEST(TorchErrors, AnUnusableGpuIsExplained) {
  for (const auto& [message, cause] :
       {std::pair{"CUDA error: no kernel image is available for execution on the device",
                  "no kernels for this kind of GPU"},
        {"The NVIDIA driver on your system is too old (found version 11040).", "update the driver"},
        {"CUDA error: CUDA driver version is insufficient for CUDA runtime version",
         "update the driver"}}) {
    EXPECT_TRUE(fails_with(cause, [text = message] { fail_in_torch(text); })) << message;
  }
}

TEST(WorkEstimate, LeavesOutTheGapsBetweenLaunches) {
  // The card needs 1 ms for a batch that takes the host 3 ms to launch.
  constexpr double kWork = 0.001;
  constexpr double kLaunch = 0.003;
  WorkEstimate estimate;
  int delays = 0;
  for (int batch = 0; batch < 10; ++batch) {
    const double delay = estimate.delay_seconds();
    delays += static_cast<int>(delay > 0);
    const double seconds = estimate.add(kLaunch, std::max(kWork, kLaunch - delay), delay > kLaunch);
    EXPECT_EQ(seconds, batch == 0 ? kLaunch : kWork);
  }
  EXPECT_EQ(delays, 1);
  // A card that slows down is seen as soon as it has a backlog.
  EXPECT_EQ(estimate.add(kLaunch, 5 * kWork, true), 5 * kWork);
}

TEST(WorkEstimate, StopsDelayingIfThatDoesNotHelp) {
  WorkEstimate estimate;
  double delayed = 0;
  for (int batch = 0; batch < 100; ++batch) {
    delayed += estimate.delay_seconds();
    EXPECT_EQ(estimate.add(1, 1, false), 1);
  }
  EXPECT_LT(delayed, 0.1);
}

TEST(GpuLock, LoadingAndInferenceGoOnBesideTrainingOrTuning) {
  for (const GpuUse held : {GpuUse::inference, GpuUse::training, GpuUse::tuning}) {
    const GpuLock lock(held);
    bool entered = false;
    std::thread([&] {
      const GpuLock other(GpuUse::inference);
      entered = true;
    }).join();
    EXPECT_TRUE(entered);
  }
}

TEST(GpuLock, ACaptureIsAloneAndTuningNeverMeetsTraining) {
  std::array<std::atomic<int>, 4> inside{};
  run_parallel(8, [&](int thread, const std::atomic<bool>&) {
    const auto use = static_cast<GpuUse>(thread % 4);
    for (int round = 0; round < 50; ++round) {
      const GpuLock lock(use);
      ++inside[thread % 4];
      std::this_thread::sleep_for(std::chrono::microseconds(20));
      if (use == GpuUse::capture) {
        EXPECT_EQ(inside[0] + inside[1] + inside[2] + inside[3], 1);
      } else if (use == GpuUse::tuning) {
        EXPECT_EQ(inside[static_cast<int>(GpuUse::training)], 0);
      }
      --inside[thread % 4];
    }
  });
}

}  // namespace
}  // namespace keima
