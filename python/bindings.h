#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/move.h"

// `keima._core` is private: the package's own classes wrap it, and hold the docs and the defaults.
namespace keima::python {

namespace py = pybind11;

using FloatArray = py::array_t<float, py::array::c_style | py::array::forcecast>;

template <typename Value>
py::array_t<Value> to_array(const std::vector<Value>& values, std::vector<py::ssize_t> shape) {
  // With no owner given, NumPy copies them.
  return py::array_t<Value>(std::move(shape), values.data());
}

inline std::vector<float> to_vector(const FloatArray& array) {
  return {array.data(), array.data() + array.size()};
}

// A path in a message need not be UTF-8.
inline py::object lenient_text(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

inline const char* color_name(Color player) { return player == Color::black ? "black" : "white"; }

void bind_games(py::module_& module);
void bind_networks(py::module_& module);
void bind_records(py::module_& module);
void bind_search(py::module_& module);
void bind_selfplay(py::module_& module);
void bind_match(py::module_& module);

}  // namespace keima::python
