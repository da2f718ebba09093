#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include "api/given_settings.h"
#include "base/build_info.h"
#include "base/error.h"
#include "base/os/files.h"
#include "net/contact/child.h"
#include "python/bindings.h"
#include "python/long_call.h"

namespace keima::python {
namespace {

// The GIL is its lock. One of its own could be taken in the other order.
class LoggingSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const py::gil_scoped_acquire gil;
    const char* method = message.level >= spdlog::level::warn ? "warning" : "info";
    try {
      py::module_::import("logging").attr("getLogger")("keima").attr(method)(
          lenient_text({message.payload.data(), message.payload.size()}));
    } catch (py::error_already_set& error) {
      // Ctrl-C may land in any Python code, and must not be lost there.
      if (error.matches(PyExc_KeyboardInterrupt)) return PyErr_SetInterrupt();
      error.discard_as_unraisable("keima's log");
    }
  }
  void flush_() override {}
};

void raise_in_python(const char* type, const Error& error) {
  py::set_error(py::module_::import("keima._errors").attr(type), lenient_text(error.what()));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const UsageError& error) {
    raise_in_python("UsageError", error);
  } catch (const Error& error) {
    raise_in_python("Error", error);
  }
}

GivenSettings given_settings(const std::string& caller, const std::optional<Path>& config,
                             const std::vector<Assignment>& values) {
  GivenSettings given{.values = values, .caller = caller};
  if (config) given.configs.push_back(config->string());
  return given;
}

void bind_settings(py::module_& module) {
  py::class_<Assignment>(module, "Assignment", py::module_local())
      .def(py::init<std::string, std::string, std::string>());
  py::class_<GivenSettings>(module, "GivenSettings", py::module_local())
      .def(py::init(&given_settings));
}

void bind(py::module_& module) {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("keima", std::make_shared<LoggingSink>()));
  py::register_local_exception_translator(translate);
  end_long_calls_at_exit();

  module.attr("version") = version();
  module.def("set_trial_program", &set_trial_program);
  bind_settings(module);
  bind_games(module);
  bind_networks(module);
  bind_records(module);
  bind_search(module);
  bind_selfplay(module);
  bind_match(module);
}

}  // namespace
}  // namespace keima::python

PYBIND11_MODULE(_core, module) { keima::python::bind(module); }
