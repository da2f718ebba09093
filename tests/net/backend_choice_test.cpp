#include "net/backend/backend_choice.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/error.h"

namespace keima {
namespace {

// Three back ends on a machine that each test describes.
class BackendChoiceTest : public testing::Test {
 protected:
  // The choice as one line, or else the error.
  std::string choose(const BackendChoice& wanted) {
    const std::vector<BackendFactory> backends = {
        {.name = "small", .cpu_precisions = {Precision::int16, Precision::fp32}},
        {.name = "own",
         .gpu_precisions = {Precision::fp16},
         .probe = [this] { return own_status; }},
        {.name = "wide",
         .cpu_precisions = {Precision::fp32, Precision::bf16},
         .gpu_precisions = {Precision::fp16, Precision::bf16},
         .stand_in_precisions = {Precision::fp32},
         .load =
             [this] {
               ++wide_loads;
               if (!has_wide) throw Error("it is not installed");
             },
         .probe = [] { return BackendStatus{.gpus = 2}; }}};
    try {
      const auto [device, backend, precision] =
          choose_backend(wanted, backends, has_driver, may_fall_back);
      return fmt::format("{} {} {}", device, backend, precision);
    } catch (const UsageError& error) {
      return fmt::format("usage: {}", error.what());
    } catch (const Error& error) {
      return error.what();
    }
  }

  bool has_driver = true;
  bool may_fall_back = true;
  bool has_wide = true;
  int wide_loads = 0;
  BackendStatus own_status = {.gpus = 2};
};

TEST_F(BackendChoiceTest, PrefersAGpuAndLoadsOnlyTheFirstBackEndThatCanUseIt) {
  EXPECT_EQ(choose({}), "cuda:0 auto auto");
  EXPECT_EQ(choose({.device = "cuda:1, cuda"}), "cuda:1,cuda:0 auto auto");
  EXPECT_EQ(choose({.device = "cpu"}), "cpu small int16");
  has_driver = false;
  EXPECT_EQ(choose({}), "cpu small int16");
  EXPECT_EQ(wide_loads, 0);
}

TEST_F(BackendChoiceTest, FindsWhatSuitsTheSettingsThatAreGiven) {
  EXPECT_EQ(choose({.precision = "int16"}), "cpu small int16");
  EXPECT_EQ(choose({.precision = "bf16"}), "cuda:0 auto bf16");
  EXPECT_EQ(choose({.backend = "small"}), "cpu small int16");
  EXPECT_EQ(choose({.backend = "wide"}), "cuda:0 wide auto");
  EXPECT_EQ(choose({.device = "cpu", .precision = "bf16"}), "cpu wide bf16");
  EXPECT_EQ(choose({.device = "test:0,test:7"}), "test:0,test:7 auto fp32");
}

TEST_F(BackendChoiceTest, FallsBackOnlyWhereTheChoiceIsAutomatic) {
  own_status.gpu_problem = "the card is too old";
  EXPECT_EQ(choose({}), "cuda:0 auto auto");
  EXPECT_EQ(wide_loads, 1);
  EXPECT_EQ(choose({.backend = "own"}), "cannot use the device cuda: the card is too old");
  has_wide = false;
  EXPECT_EQ(choose({}), "cpu small int16");
  EXPECT_EQ(choose({.device = "cuda"}),
            "cannot use the device cuda: own: the card is too old; wide: it is not installed");
  EXPECT_EQ(choose({"cpu", "wide"}), "it is not installed");
}

TEST_F(BackendChoiceTest, StopsAtAnUnusableGpuIfItMayNotFallBack) {
  may_fall_back = false;
  own_status.gpu_problem = "the driver is too old";
  has_wide = false;
  EXPECT_EQ(choose({}),
            "the GPU is unusable: own: the driver is too old; wide: it is not installed. To use "
            "the CPU, give --device cpu");
  EXPECT_EQ(choose({.device = "cpu"}), "cpu small int16");
  has_driver = false;
  EXPECT_EQ(choose({}), "cpu small int16");
}

TEST_F(BackendChoiceTest, SaysWhyAGpuIsMissing) {
  EXPECT_EQ(choose({"cuda:0,cuda:2", "wide"}),
            "cannot use the device cuda:0,cuda:2: CUDA finds 2 GPUs");
  has_driver = false;
  EXPECT_EQ(choose({"cuda"}), "cannot use the device cuda: no NVIDIA driver or GPU was found");
}

TEST_F(BackendChoiceTest, RefusesACombinationThatNoBackEndHas) {
  EXPECT_EQ(choose({"cuda", "small"}), "usage: the small back end runs on the CPU only");
  EXPECT_EQ(choose({"cpu", "own"}),
            "usage: the own back end runs on GPUs only, so it needs the device cuda");
  EXPECT_EQ(choose({"test:0", "own"}), "usage: the own back end has no stand-in for a GPU");
  EXPECT_EQ(choose({"auto", "wide", "int16"}),
            "usage: the wide back end has no int16; only the small back end has int16");
  EXPECT_EQ(choose({"auto", "own", "int16"}),
            "usage: the own back end has no int16; only the small back end has int16");
  EXPECT_EQ(choose({"cpu", "wide", "fp16"}), "usage: the wide back end has no fp16 on this device");
  EXPECT_EQ(choose({"cpu", "absent"}), "usage: this build has no back end 'absent'");
  EXPECT_EQ(wide_loads, 0);
}

TEST(BackendRegistry, HoldsEachBackEndOnceInOrderOfPriority) {
  const std::vector<std::string> names = backend_names();
  for (const char* name : {"native", "torch"}) EXPECT_EQ(std::ranges::count(names, name), 1);
  EXPECT_TRUE(
      std::ranges::is_sorted(registered_backends(), std::greater(), &BackendFactory::priority));
}

TEST(BackendRegistry, EachBackEndCanMakeWhatItOffers) {
  for (const BackendFactory& backend : registered_backends()) {
    SCOPED_TRACE(backend.name);
    EXPECT_TRUE(backend.runs_on(DeviceKind::cpu) || backend.runs_on(DeviceKind::gpu));
    EXPECT_EQ(backend.runs_on(DeviceKind::cpu), backend.make_on_cpu != nullptr);
    EXPECT_EQ(backend.runs_on(DeviceKind::gpu), backend.open_gpu != nullptr);
    EXPECT_EQ(backend.runs_on(DeviceKind::stand_in), backend.open_stand_in != nullptr);
  }
}

}  // namespace
}  // namespace keima
