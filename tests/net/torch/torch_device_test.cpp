#include <gtest/gtest.h>

#include <array>

#include "base/parallel.h"
#include "base/random.h"
#include "net/backend/device_queue.h"
#include "net/backend/torch_library.h"
#include "net/graph/architecture.h"
#include "tests/net/reference/reference.h"
#include "tests/support/test_device.h"

namespace keima {
namespace {

Model device_network(int seed) {
  return with_random_tensors(make_residual_network(3, 16, 1), seed);
}

class TorchDevice : public testing::TestWithParam<bool> {
 protected:
  std::unique_ptr<Backend> load(const Model& model, Precision precision) const {
    return make_queued_backend(model, {queue_}, {precision, 16, /*use_graphs=*/GetParam()});
  }

 private:
  std::shared_ptr<DeviceQueue> queue_ =
      std::make_shared<DeviceQueue>(torch_inference().make_device(device_under_test()));
};

double error_of(const Inference& inference, const Model& model) {
  return relative_error(inference.outputs, reference_outputs(model, inference.input));
}

TEST_P(TorchDevice, EachPrecisionIsCloseToTheReference) {
  const Model model = device_network(2);
  for (const auto& [precision, limit] :
       {std::pair{Precision::fp32, 1e-4}, {Precision::fp16, 1e-2}, {Precision::bf16, 8e-2}}) {
    const auto backend = load(model, precision);
    Inference inference{random_rows(model, 7, 5, 19, 3), {}};
    backend->submit(inference);
    backend->wait(inference);
    EXPECT_LT(error_of(inference, model), limit) << "precision " << static_cast<int>(precision);
  }
}

TEST_P(TorchDevice, RunsMoreThan32Planes) {
  for (const int planes : {33, 70}) {
    const Model model = network_with_planes(planes);
    const auto backend = load(model, Precision::fp32);
    Inference inference{random_rows(model, 5, 4, 19, 3), {}};
    backend->submit(inference);
    backend->wait(inference);
    EXPECT_LT(error_of(inference, model), 1e-4) << planes;
  }
}

TEST_P(TorchDevice, ThreadsThatLoadAndDropNetworksEachGetTheirOwnResults) {
  run_parallel(3, [&](int thread, const std::atomic<bool>&) {
    Random random(thread);
    for (int generation = 0; generation < 2; ++generation) {
      const Model model = device_network(2 * thread + generation);
      const auto backend = load(model, Precision::fp32);
      for (int round = 0; round < 4; ++round) {
        std::array<Inference, 3> several;
        for (Inference& inference : several) {
          inference.input = random_rows(model, 3 + random.chance(0.5), 3,
                                        1 + static_cast<int>(random.below(24)), random.next());
          backend->submit(inference);
        }
        for (Inference& inference : several) {
          backend->wait(inference);
          EXPECT_LT(error_of(inference, model), 1e-4);
        }
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Launches, TorchDevice, testing::Values(false));
INSTANTIATE_TEST_SUITE_P(Graphs, TorchDevice, testing::Values(true));

}  // namespace
}  // namespace keima
