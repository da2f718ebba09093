#include "net/backend/deferring_device.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <thread>

namespace keima {

HostBuffers DeferringDevice::prepare(int slot, const DeviceNetwork& network, BatchShape shape) {
  if (slots_[slot].in_flight) throw std::logic_error("a slot was reused before its batch ended");
  slots_[slot].rows = shape.rows;
  return slots_[slot].buffers = inner_->prepare(slot, network, shape);
}

void DeferringDevice::launch(int slot) {
  Slot& own = slots_[slot];
  for (const std::span<float> output : own.buffers.outputs) std::ranges::fill(output, NAN);
  own.in_flight = true;
  const std::chrono::duration<double> work(seconds_per_row_ * own.rows);
  own.ready = idle_from_ =
      std::max(idle_from_, Clock::now()) + std::chrono::duration_cast<Clock::duration>(work);
}

double DeferringDevice::wait(int slot) {
  slots_[slot].in_flight = false;
  inner_->launch(slot);
  const double seconds = inner_->wait(slot);
  std::this_thread::sleep_until(slots_[slot].ready);
  return std::max(seconds, seconds_per_row_ * slots_[slot].rows);
}

}  // namespace keima
