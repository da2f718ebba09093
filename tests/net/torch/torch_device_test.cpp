#include <gtest/gtest.h>

#include <array>

#include "base/parallel.h"
#include "base/random.h"
#include "net/backend/device_queue.h"
#include "net/backend/torch_library.h"
#include "net/graph/architecture.h"
#include "net/graph/model_builder.h"
#include "tests/net/cpu/cases.h"
#include "tests/net/reference/reference.h"
#include "tests/support/queued_backend.h"
#include "tests/support/test_device.h"

namespace keima {
namespace {

Model device_network(int seed) {
  return with_random_tensors(make_residual_network(3, 16, 1), seed);
}

class TorchDevice : public testing::TestWithParam<bool> {
 protected:
  std::unique_ptr<Backend> load(const Model& model, Precision precision, bool fuse = true) const {
    return make_queued_backend(model, {queue_}, {precision, 16, /*use_graphs=*/GetParam(), fuse});
  }

  double error_on(const Model& model, const InputRows& input, Precision precision,
                  bool fuse = true) const {
    const auto backend = load(model, precision, fuse);
    Inference inference{input, {}};
    backend->submit(inference);
    backend->wait(inference);
    return relative_error(inference.outputs, reference_outputs(model, input));
  }

 private:
  std::shared_ptr<DeviceQueue> queue_ =
      std::make_shared<DeviceQueue>(torch_inference().make_device(device_under_test()));
};

double error_of(const Inference& inference, const Model& model) {
  return relative_error(inference.outputs, reference_outputs(model, inference.input));
}

TEST_P(TorchDevice, EachPrecisionIsCloseToTheReference) {
  for (const Model& model : {device_network(2), transformer(16, {4, 2, 8, 8})}) {
    const InputRows input = random_rows(model, 5, 3, 19, 3);
    for (const auto& [precision, limit] :
         {std::pair{Precision::fp32, 1e-4}, {Precision::fp16, 1e-2}, {Precision::bf16, 8e-2}}) {
      for (const bool fuse : {false, true}) {
        EXPECT_LT(error_on(model, input, precision, fuse), limit)
            << "precision " << static_cast<int>(precision) << ", fuse " << fuse;
      }
    }
  }
}

TEST_P(TorchDevice, FusesGraphsThatAreWiredAtRandom) {
  for (const Case& test : graph_cases())
    EXPECT_LT(error_on(test.model, test.input, Precision::fp32), 1e-4) << test.name;
}

TEST_P(TorchDevice, OverwritesOnlyASkipThatNothingElseReads) {
  ModelBuilder net(1);
  const int planes = net.planes(8);
  net.globals(1);
  const auto add_projection = [&](const std::string& name, int input, int skip) {
    return net.add(name, net.conv(name + ".conv", input, 8, 1), skip);
  };
  const int stem = net.conv("stem", planes, 8, 3);
  const int onto_planes = add_projection("onto planes", stem, planes);
  const int onto_live = add_projection("onto live", onto_planes, stem);
  const int onto_dead = add_projection("onto dead", onto_live, stem);
  const int onto_input = add_projection("onto input", onto_dead, onto_dead);
  const int gated = net.push(
      {"gated", Op::multiply, {add_projection("onto gate", onto_input, onto_live), onto_live}, 8});
  const int late = net.relu("late.relu", net.norm("late.norm", net.conv("late", planes, 8, 3)));
  net.output("out", net.push({"out", Op::multiply, {late, gated}, 8}));
  const Model& model = net.model();
  EXPECT_LT(error_on(model, random_rows(model, 5, 4, 3, 3), Precision::fp32), 1e-4);
}

TEST_P(TorchDevice, KeepsRotaryTablesApartByBoardAndNetwork) {
  std::array models = {transformer(16, {2, 2, 8, 4}), transformer(16, {2, 2, 8, 4})};
  for (float& frequency : models[1].tensors.at("keys.rotate.frequencies").values) frequency *= 2;
  for (const Model& model : models) {
    for (const auto& [width, height] : {std::pair{4, 3}, {3, 4}, {4, 3}})
      EXPECT_LT(error_on(model, random_rows(model, width, height, 2, 3), Precision::fp32), 1e-4);
  }
}

// As in KataGo's networks, only norms read the trunk. Its values are near 100,000.
Model with_huge_trunk(Op activation, bool exposed) {
  constexpr float kSize = 1e5F;
  ModelBuilder net(1);
  const auto read = [&](const std::string& name, int input) {
    return net.push({name + ".act", activation, {net.norm(name, input)}, 8});
  };
  const int stem = net.conv("stem", net.planes(32), 8, 3, kSize / 2);
  net.globals(1);
  const int trunk = net.add("trunk", net.conv("conv", read("a", stem), 8, 3, kSize / 4), stem);
  net.output("out", net.conv("out", read("b", trunk), 1, 1));
  if (exposed) net.output("trunk", trunk);
  Model model = net.model();
  for (const char* norm : {"a.variance", "b.variance"})
    std::ranges::fill(model.tensors.at(norm).values, kSize * kSize);
  return model;
}

TEST_P(TorchDevice, Fp16HoldsATrunkThatIsBeyondItsRange) {
  for (const Op activation : {Op::relu, Op::mish}) {
    const Model model = with_huge_trunk(activation, false);
    const InputRows input = random_rows(model, 5, 5, 2, 3);
    EXPECT_LT(error_on(model, input, Precision::fp16), 1e-2);
    // An output cannot be scaled down.
    EXPECT_GT(error_on(with_huge_trunk(activation, true), input, Precision::fp16), 1);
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
