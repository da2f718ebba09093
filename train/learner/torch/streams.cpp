#include "train/learner/torch/streams.h"

#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <chrono>
#include <thread>

#include "base/stopwatch.h"

namespace keima {
namespace {

c10::Event recorded_event(c10::Device device, c10::EventFlag flag) {
  c10::Event event(device.type(), flag);
  event.record(c10::impl::VirtualGuardImpl(device.type()).getStream(device));
  return event;
}

}  // namespace

c10::Stream staging_stream(c10::Device device) {
  if (device.is_cpu()) return c10::Stream(c10::Stream::DEFAULT, device);
  // A pool hands out its few streams again and again, and inference draws on the other pool.
  return c10::impl::VirtualGuardImpl(device.type())
      .getStreamFromGlobalPool(device, /*isHighPriority=*/true);
}

void wait_for_stream(c10::Device device) {
  if (device.is_cpu()) return;
  const c10::Event done = recorded_event(device, c10::EventFlag::PYTORCH_DEFAULT);
  // Torch's own wait spins a core that self-play could use.
  while (!done.query()) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

void release_cached_memory(c10::Device device) {
  if (!device.is_cpu()) c10::getDeviceAllocator(device.type())->emptyCache();
}

void StepTimer::time(const std::function<void()>& launch) {
  if (device_.is_cpu()) {
    const Stopwatch clock;
    launch();
    seconds_ += clock.seconds();
    return;
  }
  constexpr c10::EventFlag kWithTiming = c10::EventFlag::BACKEND_DEFAULT;
  c10::Event start = recorded_event(device_, kWithTiming);
  launch();
  spans_.push_back({std::move(start), recorded_event(device_, kWithTiming)});
}

void StepTimer::collect() {
  for (const Span& span : spans_) seconds_ += span.start.elapsedTime(span.end) / 1000;
  spans_.clear();
}

}  // namespace keima
