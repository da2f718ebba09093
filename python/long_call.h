#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <thread>

#include "base/stopwatch.h"
#include "python/bindings.h"

namespace keima::python {

// Work that goes on without the GIL, and stops for Ctrl-C.
class LongCall {
 public:
  // `on_poll` is called with the GIL, and gives true to stop.
  explicit LongCall(std::function<bool()> on_poll = {}) : on_poll_(std::move(on_poll)) {}

  // Call it with the GIL. Once the work has ended, it raises what a signal's handler or `on_poll`
  // raised.
  void run(const std::function<void()>& work);
  // For the work to ask often, on any thread. Only the caller's own ever gets true.
  bool should_stop();
  std::function<bool()> stopper() {
    return [this] { return should_stop(); };
  }

 private:
  std::function<bool()> on_poll_;
  std::thread::id caller_ = std::this_thread::get_id();
  Stopwatch since_poll_;
  bool stopped_ = false;
  std::exception_ptr raised_;
};

// Python kills a daemon thread that asks for the GIL too late, which aborts C++ code.
void end_long_calls_at_exit();

}  // namespace keima::python
