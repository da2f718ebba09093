#include <pybind11/pybind11.h>

#include "base/build_info.h"

PYBIND11_MODULE(_core, module) { module.attr("version") = keima::version(); }
