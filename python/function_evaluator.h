#pragma once

#include <memory>

#include "net/eval/engine_options.h"
#include "net/features/codec.h"
#include "python/bindings.h"

namespace keima::python {

// A network is a Model, or a function as function_evaluator takes it. Null stands for a function.
inline const Model* as_model(const py::object& network) {
  return py::isinstance<Model>(network) ? &network.cast<const Model&>() : nullptr;
}

// The rows as (planes [count, planes, height, width], globals [count, globals]), in fp32.
py::tuple feature_arrays(const InputRows& rows, const Encoder& encoder);

// `function` takes those two arrays, and gives a list of the five outputs of `keima-1`, as a
// Backend does. Any thread may use or drop the result, if it does not hold the GIL.
std::unique_ptr<Evaluator> function_evaluator(const py::object& function,
                                              const EngineOptions& engine);

}  // namespace keima::python
