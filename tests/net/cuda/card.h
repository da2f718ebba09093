#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/os/system.h"
#include "net/backend/cuda/cuda_device.h"
#include "net/backend/cuda/driver.h"
#include "net/backend/cuda/tiling.h"
#include "net/backend/device_queue.h"
#include "net/graph/architecture.h"
#include "tests/net/cuda/emulator/controls.h"
#include "tests/net/reference/reference.h"
#include "tests/support/test_device.h"

namespace keima {

// The errors of fp16 here are about 0.001, and a misplaced weight or point gives about 0.3.
constexpr double kHalfTolerance = 0.006;

// A fresh emulated card, or the real one that scripts/gpu-check names.
class CardTest : public testing::Test {
 protected:
  static bool is_emulated() { return !device_under_test().starts_with("cuda:"); }
  static emulator::Controls& emulated() {
    using Getter = decltype(&emulator_controls);
    return reinterpret_cast<Getter>(load_function(KEIMA_EMULATOR, "emulator_controls"))();
  }

  void SetUp() override {
    if (is_emulated()) emulated() = {};
  }

  static int card_number() { return is_emulated() ? 0 : std::stoi(device_under_test().substr(5)); }
  static std::unique_ptr<Device> open_card() { return make_cuda_device(card_number()); }
  static cuda::CardLimits card_limits() {
    const int device = cuda::device_numbered(card_number());
    return {cuda::device_attribute(device, cuda::kMultiprocessorsAttribute),
            cuda::device_attribute(device, cuda::kSharedBytesAttribute)};
  }

  // Runs exactly these rows, without the queue's padding.
  static std::vector<std::vector<float>> run(Device& card, const Model& model,
                                             const InputRows& rows, bool one_kernel,
                                             OutputSet wanted = kAllOutputs) {
    const auto network = card.load(model, {.precision = Precision::fp16, .fuse = one_kernel});
    const HostBuffers buffers =
        card.prepare(0, *network, {rows.width, rows.height, rows.count, wanted});
    std::ranges::copy(rows.planes, buffers.planes.begin());
    std::ranges::copy(rows.globals, buffers.globals.begin());
    card.launch(0);
    card.wait(0);
    std::vector<std::vector<float>> outputs;
    outputs.reserve(buffers.outputs.size());
    for (const auto output : buffers.outputs) outputs.emplace_back(output.begin(), output.end());
    return outputs;
  }

  static Model residual_network(int blocks, int channels, uint64_t seed = 1) {
    return with_random_tensors(make_residual_network(blocks, channels, seed), seed);
  }
};

// For what only the emulator can show.
class EmulatorTest : public CardTest {
 protected:
  void SetUp() override {
    if (!is_emulated()) GTEST_SKIP() << "it needs the emulator, and this run is on a GPU";
    CardTest::SetUp();
  }
};

}  // namespace keima
