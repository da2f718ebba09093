#include "python/long_call.h"

#include <chrono>

namespace keima::python {
namespace {

// A busy Python thread takes 5 ms to give the GIL up.
constexpr double kPollSeconds = 0.05;

// The GIL guards these.
int calls_running = 0;
std::optional<std::thread::id> exiting_thread;

void leave_if_python_is_exiting() {
  if (!exiting_thread || *exiting_thread == std::this_thread::get_id()) return;
  py::set_error(PyExc_SystemExit, "Python is exiting");
  throw py::error_already_set();
}

void wait_for_long_calls() {
  exiting_thread = std::this_thread::get_id();
  while (calls_running > 0) {
    const py::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace

void LongCall::run(const std::function<void()>& work) {
  leave_if_python_is_exiting();
  ++calls_running;
  try {
    const py::gil_scoped_release released;
    work();
  } catch (...) {
    if (!raised_) raised_ = std::current_exception();
  }
  --calls_running;
  if (raised_) std::rethrow_exception(raised_);
}

bool LongCall::should_stop() {
  if (std::this_thread::get_id() != caller_) return false;
  if (stopped_ || since_poll_.seconds() < kPollSeconds) return stopped_;
  const py::gil_scoped_acquire gil;
  try {
    leave_if_python_is_exiting();
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    stopped_ = on_poll_ && on_poll_();
  } catch (...) {
    raised_ = std::current_exception();
    stopped_ = true;
  }
  since_poll_ = {};
  return stopped_;
}

void end_long_calls_at_exit() {
  py::module_::import("atexit").attr("register")(py::cpp_function(wait_for_long_calls));
  // The threads that made those calls are not in the child.
  py::module_::import("os").attr("register_at_fork")(
      py::arg("after_in_child") = py::cpp_function([] { calls_running = 0; }));
}

}  // namespace keima::python
