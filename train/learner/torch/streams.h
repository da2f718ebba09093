#pragma once

#include <c10/core/Event.h>
#include <c10/core/Stream.h>

#include <functional>
#include <vector>

// What the learner needs of a GPU beyond tensors. All of it also works on the CPU.
namespace keima {

// Its work waits neither for the default stream nor for inference.
c10::Stream staging_stream(c10::Device device);

// Sleeps until the device has done all that this thread's stream was given.
void wait_for_stream(c10::Device device);

// Torch keeps freed memory for itself, where other back ends and processes cannot use it.
void release_cached_memory(c10::Device device);

// Adds up the time that steps take on a device, by the device's own clock. That includes any gaps
// between their kernels, since a step has too many to queue them all before the first one starts.
class StepTimer {
 public:
  explicit StepTimer(c10::Device device) : device_(device) {}

  // Times what `launch` gives to this thread's stream, without waiting for it.
  void time(const std::function<void()>& launch);
  // Adds the work that has been timed so far, which must have finished.
  void collect();
  double seconds() const { return seconds_; }

 private:
  struct Span {
    c10::Event start;
    c10::Event end;
  };

  c10::Device device_;
  std::vector<Span> spans_;
  double seconds_ = 0;
};

}  // namespace keima
