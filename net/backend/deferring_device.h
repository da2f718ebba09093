#pragma once

#include <array>
#include <chrono>

#include "net/backend/device.h"

namespace keima {

// Stands in for a GPU. It reads no input until `wait`, and until then its outputs are NaN, so an
// early read or a reused buffer gives a wrong result.
class DeferringDevice final : public Device {
 public:
  // Batches take at least `seconds_per_row`, one after the other, without using a core.
  explicit DeferringDevice(std::unique_ptr<Device> inner, double seconds_per_row = 0)
      : inner_(std::move(inner)), seconds_per_row_(seconds_per_row) {}

  std::unique_ptr<DeviceNetwork> load(const Model& model, const DeviceSettings& settings) override {
    return inner_->load(model, settings);
  }
  HostBuffers prepare(int slot, const DeviceNetwork& network, BatchShape shape) override;
  void launch(int slot) override;
  double wait(int slot) override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Slot {
    HostBuffers buffers;
    int rows = 0;
    bool in_flight = false;
    Clock::time_point ready;
  };

  std::unique_ptr<Device> inner_;
  double seconds_per_row_;
  std::array<Slot, kSlots> slots_;
  Clock::time_point idle_from_;
};

}  // namespace keima
