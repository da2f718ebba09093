// The faulty back ends, and a `main` that lets this program serve as its own child.

#include "tests/net/contact/faulty_backends.h"

#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <optional>
#include <thread>

#include "base/error.h"
#include "base/os/system.h"
#include "net/backend/cpu/cpu_backend.h"
#include "net/backend/registry.h"
#include "net/contact/child.h"
#include "tests/support/host_device.h"

namespace keima {
namespace {

bool is_child = false;
std::mutex launches_mutex;
std::vector<Launch> all_launches;

std::string fault_of(const std::string& backend) {
  const char* fault = std::getenv(("KEIMA_FAULT_OF_" + backend).c_str());
  return fault == nullptr ? "" : fault;
}

class FaultyDevice final : public Device {
 public:
  explicit FaultyDevice(std::string backend) : backend_(std::move(backend)) {
    if (has("fails to open")) throw Error("the self-test failed");
    if (has("is held by the parent") && is_child) throw Error("the card is busy");
    if (has("chatters")) std::cout << "a library's {\"trial\" \xff" << std::flush;
  }

  std::unique_ptr<DeviceNetwork> load(const Model& given, const DeviceSettings& settings) override {
    if (has("runs out of memory")) throw OutOfMemoryError("the GPU is full");
    if (has("crashes when fused") && settings.fuse) std::abort();
    if (!first_model_) first_model_ = given;
    Model model = has("keeps old weights") ? *first_model_ : given;
    // A new network has only zeros in both.
    if (has("drops a bias")) std::ranges::fill(model.tensors.at("block1.b.norm.bias").values, 0);
    if (has("ignores the globals"))
      std::ranges::fill(model.tensors.at("stem.globals.weight").values, 0);
    return inner_.load(model, settings);
  }

  HostBuffers prepare(int slot, const DeviceNetwork& network, BatchShape shape) override {
    if (has("has little memory on 13x13") && shape.width == 13 && shape.rows > 8)
      throw OutOfMemoryError("the GPU is full");
    shapes_[slot] = shape;
    return buffers_[slot] = inner_.prepare(slot, network, shape);
  }

  void launch(int slot) override {
    if (has("crashes")) std::abort();
    if (has("hangs")) std::this_thread::sleep_for(std::chrono::hours(1));
    if (has("fails")) throw Error("an illegal memory access was encountered");
    inner_.launch(slot);
    const auto [width, height, rows, outputs] = shapes_[slot];
    const std::span<float> policy = buffers_[slot].outputs.front();
    const bool lacks_ownership = !contains(outputs, buffers_[slot].outputs.size() - 1);
    if (has(fmt::format("is wrong on {}x{}", width, height)) ||
        (has("is wrong in large batches") && rows > 100) ||
        (has("is wrong in small batches") && rows < 8) ||
        (has("is wrong without ownership") && lacks_ownership))
      policy.back() += 1;
    if (has("has wrong ownership")) buffers_[slot].outputs.back().back() += 1;
    if (has("gives NaN")) policy.back() = NAN;
    const size_t area = policy.size() / rows;
    if (has("swaps rows") && rows > 1)
      std::ranges::swap_ranges(policy.first(area), policy.subspan(area, area));
  }

  double wait(int slot) override {
    const std::scoped_lock lock(launches_mutex);
    all_launches.emplace_back(this, shapes_[slot]);
    return 0;
  }

 private:
  bool has(const std::string& fault) const { return fault_of(backend_) == fault; }

  std::string backend_;
  HostDevice inner_{[](const Model& model) { return make_cpu_backend(model, Precision::fp32); }};
  std::optional<Model> first_model_;
  std::array<BatchShape, kSlots> shapes_;
  std::array<HostBuffers, kSlots> buffers_;
};

BackendFactory faulty_backend(const std::string& name, int priority, bool can_unfuse) {
  return {.name = name,
          .priority = priority,
          .stand_in_precisions = {Precision::int16, Precision::fp16},
          .can_unfuse = can_unfuse,
          .why_not = [name](const Model&) -> std::string {
            return fault_of(name) == "lacks a layer" ? "it has no attention" : "";
          },
          .open_stand_in = [name] { return std::make_unique<FaultyDevice>(name); }};
}

const BackendRegistration kFirst(faulty_backend("first", 203, true));
const BackendRegistration kSecond(faulty_backend("second", 202, false));
const BackendRegistration kThird(faulty_backend("third", 201, false));

}  // namespace

std::vector<Launch> take_launches() {
  const std::scoped_lock lock(launches_mutex);
  return std::exchange(all_launches, {});
}

void set_fault(const std::string& backend, const std::string& fault) {
  setenv(("KEIMA_FAULT_OF_" + backend).c_str(), fault.c_str(), 1);
}

}  // namespace keima

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == keima::kServeTrialsArgument) {
    keima::is_child = true;
    keima::serve_trials();
    return 0;
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
